/** What playground/chart.js defines. */
declare const Chart: typeof import("chart.js").Chart;
