{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set lifetimes = churnhouse.own('churn_int_segment_lifetimes') %}
{% set unit = run.horizon if run.has_lifetimes else 30 %}
{% set edges = [0, unit, 3 * unit, 6 * unit, 12 * unit, 24 * unit] %}
{% set keys = ['segment_name', 'segment_value', 'band'] %}
{% set prior_sd = churnhouse.setting('prior_sd') %}

with bands (band, above, up_to) as (
    values
    {% for edge in edges %}
        ('{{ edge }}{{ "+" if loop.last else "-" ~ loop.nextitem }}', {{ edge or -1 }}, {{ loop.nextitem or 1e300 }}),
    {% endfor %}
    ('all', -1, 1e300)
),

counts as (
    select
        lifetimes.segment_name,
        lifetimes.segment_value,
        bands.band,
        bands.above,
        count(case when lifetimes.churned and lifetimes.duration <= bands.up_to then 1 end) as churned,
        round(sum(least(lifetimes.duration, bands.up_to) - greatest(lifetimes.entry, bands.above, 0)), 6) as exposure
    from {{ lifetimes }} as lifetimes
    inner join bands on lifetimes.duration > bands.above and coalesce(lifetimes.entry, 0) < bands.up_to
    group by all
),

compared as (
    select
        *,
        (sum(churned) over alike) - churned as other_churned,
        (sum(exposure) over alike) - exposure as other_exposure,
        band != 'all' as is_stratum,
        count(*) over alike > 1 as has_others,
        coalesce(cast({{ churnhouse.setting('prior_rate') or 'null' }} as double), max(
            case when segment_name = 'all' and band = 'all' then greatest(churned, 0.5) / nullif(exposure, 0) end
        ) over (), 1) as prior_rate
    from counts
    window alike as (partition by segment_name, band)
),

-- The overall ratio compares like with like: each band is a stratum of it.
strata as (
    {% for band in ['band', "'all'"] %}
        select
            segment_name,
            segment_value,
            {{ band }} as band,
            churned,
            exposure,
            other_churned,
            other_exposure
        from compared
        where is_stratum and has_others
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

split_lifetimes as (
    select * from {{ lifetimes }}
    where segment_name != 'all'
),

rates as ({{ churnhouse.rate_posterior('compared', keys, 'prior_rate', prior_sd) }}),

ratios as ({{ churnhouse.ratio_posterior('strata', keys, prior_sd) }}),

tests as (
    {{ churnhouse.log_rank('split_lifetimes', 'segment_value', ['segment_name'], entry='entry', bands='bands') }}
)

select
    compared.segment_name,
    compared.segment_value,
    compared.band as tenure_band,
    cast(greatest(compared.above, 0) as integer) as tenure_from,
    compared.churned,
    compared.exposure,
    rates.rate,
    rates.rate_low,
    rates.rate_high,
    ratios.rate_ratio,
    ratios.rate_ratio_low,
    ratios.rate_ratio_high,
    ratios.probability_lower,
    tests.log_rank_p,
    compared.prior_rate,
    cast({{ prior_sd }} as double) as prior_sd
from compared
{% for name in ['rates', 'ratios', 'tests'] %}
    left join {{ name }} on {{ churnhouse.same_keys(keys, 'compared', name) }}
{% endfor %}
