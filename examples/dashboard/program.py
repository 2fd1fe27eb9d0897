# Only these lines know the file: its column of dates, and what to call the columns to chart.
time = "date"
lines = {"temp_max": "High (°C)", "temp_min": "Low (°C)"}
bars = {"precipitation": "Rain (mm)"}

rows = readings.dropna(subset=[time]).sort_values(time).set_index(time)


def labelled(columns):
    return rows[list(columns)].rename(columns=columns)


{
    "count": len(readings),
    "latest": labelled({**lines, **bars}).tail(1),
    "recent": labelled(lines).tail(90),
    "means": labelled(lines).resample("MS").mean().round(4),
    "totals": labelled(bars).resample("MS").sum().round(4),
}
