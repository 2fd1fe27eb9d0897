# Only these lines know the file: its column of dates, and what to call the columns to chart.
time = "date"
lines = {"temp_max": "High (°C)", "temp_min": "Low (°C)"}
bars = {"precipitation": "Rain (mm)"}

names = {**lines, **bars}
rows = readings[[time, *names]].rename(columns=names).sort_values(time).set_index(time)
months = rows.resample("MS")
{
    "count": len(readings),
    "latest": rows.tail(1),
    "recent": rows[list(lines.values())].tail(90),
    "means": months[list(lines.values())].mean().round(1),
    "totals": months[list(bars.values())].sum().round(1),
}
