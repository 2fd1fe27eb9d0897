/** What playground/chart.js defines. */
declare const Chart: typeof import("chart.js").Chart;

/** chart/plot.css and chart/element.css, as cmake/chart_script.cmake gives them to chart/element.js. */
declare const ELEMENT_CSS: string;
