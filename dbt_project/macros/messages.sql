{#- Stops the run. The prefix lets the command line pick the message out of dbt's output. -#}
{% macro fail(message) %}
    {{ exceptions.raise_compiler_error('Churnhouse: ' ~ message) }}
{% endmacro %}


{#- The candidate that shares the largest part of its letter pairs with `word`. -#}
{% macro nearest(word, candidates) %}
    {% set pairs = modules.re.findall('(?=(..))', ' ' ~ word | lower ~ ' ') %}
    {% set scored = [] %}
    {% for candidate in candidates %}
        {% set theirs = modules.re.findall('(?=(..))', ' ' ~ candidate | lower ~ ' ') %}
        {% set shared = pairs | select('in', theirs) | list | length %}
        {% do scored.append((shared / (pairs | length + theirs | length), candidate)) %}
    {% endfor %}
    {{ return((scored | max)[1]) }}
{% endmacro %}


{% macro suggest(word, candidates) %}
    {% if not candidates %}{{ return('There is none to choose from.') }}{% endif %}
    {{ return('Did you mean ' ~ churnhouse.nearest(word, candidates) ~ '? The choices are: '
              ~ candidates[:40] | join(', ') ~ (', …' if candidates | length > 40 else '.')) }}
{% endmacro %}
