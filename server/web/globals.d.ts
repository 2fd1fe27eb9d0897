/** What playground/chart.js defines. */
declare const Chart: typeof import("chart.js").Chart;

/** chart/plot.css and chart/element.css, as cmake/chart_script.cmake gives them to chart/element.js. */
declare const ELEMENT_CSS: string;

/** What playground/codemirror.js defines, as far as it is used. */
declare function CodeMirror(parent: HTMLElement, options: object): CodeMirror.Editor;

declare namespace CodeMirror {
  interface Position {
    line: number;
    ch: number;
  }

  interface Change {
    origin?: string;
    text: string[];
  }

  interface Editor {
    getValue(): string;
    setValue(text: string): void;
    getLine(line: number): string;
    lineCount(): number;
    getCursor(): Position;
    setCursor(position: Position): void;
    markText(from: Position, to: Position, options: { className: string }): { clear(): void };
    showHint(options: object): void;
    on(event: "changes", listener: (editor: Editor, changes: Change[]) => void): void;
    focus(): void;
    refresh(): void;
  }
}
