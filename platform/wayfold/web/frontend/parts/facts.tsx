/** Values with their titles or their colours. */
import type { ComponentChildren } from "preact";
import { type Colour, css } from "../colours";
import { percent, whole } from "../format";

type Titled = Record<string, ComponentChildren>;

/** A row of large figures. */
export const Figures = ({ of, children }: { of: Titled; children?: ComponentChildren }) => (
  <dl class="scores">
    {Object.entries(of).map(([title, figure]) => (
      <div>
        <dt>{title}</dt>
        <dd>{typeof figure === "number" ? whole(figure) : figure}</dd>
      </div>
    ))}
    {children}
  </dl>
);

/** A line for each fact that has a value. */
export const Facts = ({ of }: { of: Titled }) => (
  <dl class="fields">
    {Object.entries(of).map(([title, fact]) => !!fact && [<dt>{title}</dt>, <dd>{fact}</dd>])}
  </dl>
);

/** A colour and what it stands for. */
export const Key = ({ colour, children }: { colour: Colour; children?: ComponentChildren }) => (
  <span>
    <i class="swatch" style={{ background: css(colour) }} /> {children}
  </span>
);

export const Bar = ({ share, colour }: { share: number; colour?: Colour }) => (
  <span class="bar">
    <i style={{ width: percent(Math.max(share, 0)), background: colour && css(colour) }} />
  </span>
);

/** A bar for each hour of the day. */
export function Hours({ counts, isChosen }: { counts: number[]; isChosen?: (hour: number) => boolean }) {
  const most = Math.max(...counts, 1);
  return (
    <svg
      class="hours"
      viewBox="0 0 24 1"
      preserveAspectRatio="none"
      role="img"
      aria-label="Starts in each hour"
    >
      {counts.map((count, hour) => (
        <rect
          x={hour}
          width={0.85}
          y={1 - count / most}
          height={count / most}
          opacity={(isChosen?.(hour) ?? true) ? 1 : 0.25}
        >
          <title>{`${whole(count)} start from ${hour}:00`}</title>
        </rect>
      ))}
    </svg>
  );
}
