churnhouse:
  target: local
  outputs:
    local:
      type: duckdb
      path: build.duckdb
      threads: 2
      config_options:
        autoinstall_known_extensions: false
      plugins:
        - module: churnhouse_udfs.plugin
