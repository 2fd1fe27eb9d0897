"""A stored table that is larger than the server's memory, and programs that must stream over it."""

import numpy as np

from tests.programs.outputs import store
from tests.support.forms import encoded

ROWS_AT_ONCE, ZONE = 20_000, "Europe/Oslo"
SITES = np.array(["roof", "cellar", "", "yard", "attic", "røykeri", "roof east"], object)
PLACES = {"site": SITES[[0, 1, 3, 3, 5]], "height": np.array([30.0, -3, 0, 1, 2])}

PROGRAMS = {
    "a filtered mean": "df[df.x > 0.5].y.mean()",
    "a count of rows": "len(df[(df.x > 0) & (df.site == 'roof')])",
    "a few rows": "df[df.x > 3.9].reset_index()",
    "no rows": "df[df.x > 99], df[df.x > 99].y.sum()",
    "a query": "df.query('x > 3.5 and k == 3')",
    "rows and columns": "df.loc[df.y < -35, ['local', 'site']]",
    "ends": "df.head(3), df.tail(3), df.iloc[70_000:70_004]",
    "ends of a filter": "f = df[df.x > 0]\nf.head(3), f.tail(3), f.iloc[90_000:10:-20_000]",
    "a filter of a slice": "f = df.iloc[1000:-1000]\nf[f.k == 2].x.sum()",
    "a filter of a filter": "f = df[df.x > -1]\nf = f[f.k != 4]\nf[f.y > 0].x.agg(['min', 'std'])",
    "a renumbered filter": "df[df.x > 0].reset_index(drop=True).y.idxmax()",
    "isin and between": "df[df.site.isin(['yard', 'roof']) & df.x.between(0, 1)].y.sum()",
    "text": "df.note.str.contains('77').sum(), df[df.site.str.startswith('ro')].x.max()",
    "filtered text": "df[df.x > 0].note.str.len().sum(), df.note.max()",
    "fields of times": "df[(df.local.dt.hour == 3) & (df.t >= '2020-02-01')].x.mean()",
    "a range of times": "df.t.min(), df.local.max()",
    "dropna": "len(df.dropna()), df.dropna(subset=['y']).x.mean()",
    "fillna and assign": "df.assign(z=df.y.fillna(1) * df.x).z.var()",
    "aggregates": "df[['x', 'y', 'k']].mean(), df.count(), df[df.k > 2][['x', 'y']].max()",
    "groups of text": "df.groupby('site').y.agg(['sum', 'mean', 'min', 'max', 'count', 'size'])",
    "groups of integers": "df.groupby('k').y.agg(['std', 'var', 'first', 'last'])",
    "groups of floats": "df.groupby('level', dropna=False, sort=False)[['x', 'k']].sum()",
    "groups of zoned times": "df.groupby(df.local.dt.floor('D')).site.last()",
    "several keys": "df.groupby(['site', 'k', 'level']).agg(n=('y', 'count'), at=('t', 'max'))",
    "groups of a filter": "df[df.x > 0].groupby('site', as_index=False)[['x', 'y']].mean()",
    "groups by month": "df.groupby(df.t.dt.month).x.mean()",
    "each group's greatest": "df.loc[df.groupby('k').x.idxmax()]",
    "distinct in groups": "df.groupby('site')['level'].nunique()",
    "resample": "df.resample('W', on='local').y.agg(['mean', 'first', 'last'])",
    "resample of a filter": "df[df.x > 0].set_index('t').k.resample('D').sum()",
    "a grouper": "df.groupby(['site', pd.Grouper(key='t', freq='MS')]).x.max()",
    "value_counts": "df.site.value_counts(), df.level.value_counts(dropna=False)",
    "distinct values": "df.k.unique(), df.site.nunique(), df.drop_duplicates('level', keep='last')",
    "pivot_table": "df.pivot_table(index='k', columns='site', values='y', aggfunc='mean')",
    "nlargest": "df.nlargest(3, 'y'), df[df.x > 0].nsmallest(3, 'y')",
    "nlargest of integers and times": "df[df.x > 0].nlargest(3, 'k'), df.nlargest(3, 't')",
    "the head of a sort": "df[df.x > 0].sort_values('y', ascending=False).head(3)",
    "changes": "df.y.diff().abs().max(), df.t.diff(-3).max(), df[df.x > 0].x.pct_change().min()",
    "shifted text": "(df.site != df.site.shift()).sum(), df.note.shift(2).tail(3)",
    "idxmax": "df.y.idxmax(), df[df.k > 0].x.idxmin()",
    "transform": "(df.y - df.groupby('site').y.transform('mean')).abs().max()",
    "a merge": "df.merge(places, on='site').groupby('height').x.mean()",
    "a left merge": "m = df.merge(places, on='site', how='left')\nm.height.sum(), m.tail(4)",
    "an array's own mask": "x = df.x.to_numpy()\nx[x > 0].mean(), np.flatnonzero(x > 4)",
}

# Under 32M a column of 280,000 rows fits. This does not, so a program that it starts has to stream.
WITHOUT_ROOM = "if (df.k.to_numpy()[:, None] * np.ones(16)).max() < 0:\n    1 / 0\n"

# And the op that each is refused for.
TOO_LARGE = {
    "df.groupby('x').y.sum().max()": "group_ids",
    "df.note.nunique()": "unique",
    "df.groupby('k').x.median()": "unsorted_segment_quantile",
    "df.sort_values('x').y.diff().max()": "argsort",
}


def with_gaps(random, values, missing):
    values[random.random(len(values)) < 0.05] = missing
    return values


def draw_rows(start):
    random, count = np.random.default_rng(start), ROWS_AT_ONCE
    seconds = np.arange(start, start + count) * 9 + random.integers(0, 999, count) // 100 * 100
    times = (np.datetime64("2020-01-20") + seconds.astype("m8[s]")).astype("M8[us]")
    return {
        "t": with_gaps(random, times.copy(), "NaT"),
        "local": times,
        "site": random.choice(SITES, count),
        "note": np.array([f"{start + i:>64}" for i in range(count)], object),
        "k": random.integers(0, 9, count),
        "level": with_gaps(random, random.integers(-2, 3, count) / 2, np.nan),
        "x": random.normal(size=count),
        "y": with_gaps(random, random.normal(5, 10, count), np.nan),
    }


def store_readings(servers, rows):
    """The table `df` is appended in parts, as no request could hold it. A row is over 120 bytes."""
    for start in range(0, rows, ROWS_AT_ONCE):
        columns = encoded(draw_rows(start))
        columns["local"]["timezone"] = ZONE
        for server in servers:
            server.succeed("POST", "/tables/df", {"columns": columns})
    for server in servers:
        store(server, {"places": PLACES})
