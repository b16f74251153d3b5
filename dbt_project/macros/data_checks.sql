{#- Stops the run if an input that was named holds nothing usable up to as_of. -#}
{% macro require_rows(name, relation, day, rows) %}
    {% set as_of = churnhouse.setting('as_of') %}
    {% set found = run_query(
        'select sum(' ~ rows ~ '), min(case when problem is null then ' ~ day ~ ' end), '
        ~ 'min(problem), min(case when problem is not null then unreadable end), '
        ~ 'sum(case when problem is not null and unreadable is not null then ' ~ rows ~ ' else 0 end) '
        ~ 'from ' ~ relation
    )[0] %}
    {% if not found[0] %}
        {{ churnhouse.fail(name ~ ' is empty, so there is nothing to analyse. Check the job that fills it.') }}
    {% elif found[4] == found[0] or found[4] > [5, found[0] / 10] | max %}
        {{ churnhouse.fail(found[4] | int ~ ' of the ' ~ found[0] | int ~ ' rows of ' ~ name ~ ' hold a value '
            ~ 'that cannot be read, such as ' ~ found[3] ~ '. That is too many to set aside. Dates should '
            ~ 'look like 2024-01-31, and flags like 1/0, true/false or yes/no.') }}
    {% elif found[1] is none %}
        {{ churnhouse.fail('None of the ' ~ found[0] | int ~ ' rows of ' ~ name ~ ' can be used ('
            ~ found[2] | replace('_', ' ') ~ ').') }}
    {% elif as_of is not none and found[1] > as_of %}
        {{ churnhouse.fail('as_of is ' ~ churnhouse.day_as_text(as_of) ~ ', but ' ~ name ~ ' begins on '
            ~ churnhouse.day_as_text(found[1]) ~ '. Choose a later as_of.') }}
    {% endif %}
{% endmacro %}


{#- A misspelt type would make everyone look inactive. -#}
{% macro require_active_events(totals) %}
    {% set wanted = churnhouse.setting('active_event_types') %}
    {% if not wanted %}{{ return('') }}{% endif %}
    {% set types = run_query('select distinct event_type from ' ~ totals ~ ' where row_count > 0 order by 1').columns[0].values() %}
    {% if not wanted | select('in', types) | list %}
        {{ churnhouse.fail('active_event_types names ' ~ wanted | join(', ') ~ ', but no event has such a type. '
            ~ churnhouse.suggest(wanted[0], types | list)) }}
    {% endif %}
{% endmacro %}


{% macro day_as_text(day) %}
    {{ return(modules.datetime.date(1970, 1, 1) + modules.datetime.timedelta(day | int)) }}
{% endmacro %}


{#- The day number of today in `timezone`. -#}
{% macro today() %}
    {% set now = run_started_at.astimezone(modules.pytz.timezone(churnhouse.setting('timezone'))) %}
    {{ return(churnhouse.day_from_text(now.date() | string)) }}
{% endmacro %}
