import { Highlight } from "@mantine/core";
import type { CSSProperties } from "react";
import type { Pen } from "./ansi";
import type { Line } from "./lines";

export function LogLine({ line, search }: { line: Line; search: string }) {
  return (
    <span>
      {line.runs.map(({ text, pen }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a run is known only by its place in the line
        <span key={index} style={styleOf(pen)}>
          {search ? (
            <Highlight span inherit highlight={search}>
              {text}
            </Highlight>
          ) : (
            text
          )}
        </span>
      ))}
    </span>
  );
}

function styleOf(pen: Pen): CSSProperties {
  return {
    color: pen.color,
    // The palette is made for text, and would drown it at full strength.
    background: pen.background && `color-mix(in srgb, ${pen.background} 35%, transparent)`,
    fontWeight: pen.bold ? 700 : undefined,
    fontStyle: pen.italic ? "italic" : undefined,
    textDecoration: pen.underline ? "underline" : undefined,
    opacity: pen.dim ? 0.65 : undefined,
  };
}
