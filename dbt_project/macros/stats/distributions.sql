{#- The Normal quantile at either end of a 95% interval. -#}
{% macro z95() -%}
    1.959963984540054
{%- endmacro %}


{#- The 'low' or 'high' end of the central 95% of Beta(a, b), by Paulson's cube-root
    approximation to the F distribution. Within 0.01 when both parameters are at least 2. -#}
{% macro beta_bound(a, b, side) -%}
    {%- if side == 'high' -%}
        (1 - {{ churnhouse.beta_bound(b, a, 'low') }})
    {%- else -%}
        {%- set z = churnhouse.z95() -%}
        {%- set u, v = '(1 / (9 * ' ~ a ~ '))', '(1 / (9 * ' ~ b ~ '))' -%}
        {%- set room = '(power(1 - ' ~ u ~ ', 2) - ' ~ z ~ ' * ' ~ z ~ ' * ' ~ u ~ ')' -%}
        case
            when {{ u }} >= 1 or {{ room }} <= 0 then 0
            when {{ room }} > 0 then {{ a }} / ({{ a }} + {{ b }} * power(greatest(
                (1 - {{ u }}) * (1 - {{ v }})
                + {{ z }} * sqrt({{ u }} * power(1 - {{ v }}, 2) + {{ v }} * {{ room }}), 0
            ) / {{ room }}, 3))
        end
    {%- endif -%}
{%- endmacro %}


{#- A repeatable draw from [0, 1) for a `stable_hash` and a day. Squaring twice modulo a prime
    keeps one customer's draws on neighbouring days unrelated. -#}
{% macro uniform(hash, day) -%}
    {%- set prime = 2147483647 -%}
    {%- set first = '((' ~ hash ~ ' + (cast(' ~ day ~ ' as bigint) + 1000000) * 1103515245) % ' ~ prime ~ ')' -%}
    {%- set second = '((' ~ first ~ ' * ' ~ first ~ ' + ' ~ hash ~ ') % ' ~ prime ~ ')' -%}
    (({{ second }} * {{ second }} + {{ first }}) % {{ prime }} / {{ prime }})
{%- endmacro %}
