{#- The Normal quantile at either end of a 95% interval. -#}
{% macro z95() %}{{ return(1.959963984540054) }}{% endmacro %}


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


{#- The chance that a chi-square with one degree of freedom exceeds `x`, to seven digits: a power
    series, and an asymptotic one where that would cancel. `x` should be a column. -#}
{% macro chi_square_p(x) -%}
    {%- set odd = [1] -%}
    {%- for n in range(1, 71) %}{% do odd.append(odd[-1] * (2 * n + 1)) %}{% endfor -%}
    sqrt(2 / pi()) * case
        when {{ x }} < 34 then sqrt(pi() / 2) - sqrt({{ x }}) * exp(-{{ x }} / 2) * (1
            {%- for n in range(1, 71) %} + power({{ x }}, {{ n }}) / {{ '%.16e' % odd[n] }}{% endfor %})
        else exp(-{{ x }} / 2) / sqrt({{ x }}) * (1
            {%- for n in range(1, 17) %} + {{ '%.16e' % odd[n - 1] }} / power(-{{ x }}, {{ n }}){% endfor %})
    end
{%- endmacro %}


{#- The 'low' or 'high' end of a 95% interval for a total that cannot be negative. The square
    root of a sum of rare losses is close to Normal, and its interval reaches 0 when they are few. -#}
{% macro total_bound(mean, variance, side) -%}
    round(case when {{ mean }} > 0 then power(greatest(
        sqrt({{ mean }}) {{ '-' if side == 'low' else '+' }} {{ churnhouse.z95() }} * sqrt(({{ variance }}) / {{ mean }}) / 2, 0
    ), 2) else {{ mean }} end, 4)
{%- endmacro %}


{#- A total and its interval, from the columns NAME, NAME_variance, NAME_limit, and
    shared_variance: the relative error that does not average out. -#}
{% macro total_with_interval(name) -%}
    {%- set variance = name ~ '_variance + shared_variance * power(' ~ name ~ ', 2)' -%}
    round({{ name }}, 4) as {{ name }},
    {{ churnhouse.total_bound(name, variance, 'low') }} as {{ name }}_low,
    least({{ churnhouse.total_bound(name, variance, 'high') }}, round({{ name }}_limit, 4)) as {{ name }}_high
{%- endmacro %}


{#- A rank that ties share, plus a half. -#}
{% macro mid_rank(value, within=none) -%}
    rank() over ({{ 'partition by ' ~ within if within }} order by {{ value }} nulls last)
    + count(*) over (partition by {{ within ~ ', ' if within }}{{ value }}) / 2
{%- endmacro %}
