{#- The package's models are built aside. A host's own are left to dbt-spark. -#}

{% materialization table, adapter='churnhouse_spark', supported_languages=['sql', 'python'] %}
    {{ return(churnhouse_build() if model.package_name == 'churnhouse' else materialization_table_spark()) }}
{% endmaterialization %}


{% materialization view, adapter='churnhouse_spark' %}
    {{ return(churnhouse_build() if model.package_name == 'churnhouse' else materialization_view_spark()) }}
{% endmaterialization %}


{% materialization incremental, adapter='churnhouse_spark', supported_languages=['sql', 'python'] %}
    {{ return(churnhouse_build() if model.package_name == 'churnhouse' else materialization_incremental_spark()) }}
{% endmaterialization %}


{% macro churnhouse_build() %}
    {% do run_hooks(pre_hooks) %}
    {% do adapter.build_aside(model, compiled_code, config.get('unique_key') if is_incremental() else none) %}
    {% call noop_statement('main', 'OK') %}{{ compiled_code }}{% endcall %}
    {% do run_hooks(post_hooks) %}
    {{ return({'relations': [this.incorporate(type='view' if model.config.materialized == 'view' else 'table')]}) }}
{% endmacro %}
