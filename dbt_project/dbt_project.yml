# The installable package. Defaults live in macros/settings.sql and configs with the models,
# because the dbt_project.yml at the repository's root reads those folders without this file.
name: churnhouse
config-version: 2
require-dbt-version: [">=1.11.0", "<2.0.0"]
model-paths: [models]
macro-paths: [macros]
