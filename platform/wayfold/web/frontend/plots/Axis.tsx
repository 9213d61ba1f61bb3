/** An axis of a plot that is drawn in SVG. */
import type { Mark } from "./ticks";

/** The pixels within the axes. */
export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface Props {
  side: "left" | "bottom";
  area: Area;
  title?: string;
  /** Each at its pixel. */
  marks: Mark[];
  grid?: boolean;
}

export function Axis({ side, area: { left, top, right, bottom }, title, marks, grid = true }: Props) {
  const upright = side === "left";
  const titleAt = upright
    ? `translate(8 ${(top + bottom) / 2}) rotate(-90)`
    : `translate(${(left + right) / 2} ${bottom + 26})`;
  return (
    <g class={`marks ${side}`}>
      {marks.map(([at, text]) => (
        <g transform={upright ? `translate(${left} ${at})` : `translate(${at} ${bottom})`}>
          {grid && <path d={upright ? `M-3,0H${right - left}` : `M0,3V${top - bottom}`} />}
          <text {...(upright ? { x: -6 } : { y: 11 })}>{text}</text>
        </g>
      ))}
      {title && <text transform={titleAt}>{title}</text>}
    </g>
  );
}
