/** Places and ranked paths, as SVG over the map. */
import { type Colour, css } from "../../colours";
import { Arrowhead } from "../../map/routes";
import type { Tag } from "../../map/tags";
import type { Project } from "../../map/TrajectoryMap";
import { type End, ENDS } from "./Question";

interface Way {
  path: number[][];
  colour: Colour;
}

/** Each rank stands on a stretch that few other paths share, as near to its middle as may be. */
export function tagsOf(ways: Way[]): Tag[] {
  const users = new Map<string, number>();
  for (const { path } of ways)
    new Set(path.map(String)).forEach((at) => users.set(at, (users.get(at) ?? 0) + 1));
  return ways.map(({ path, colour }, rank) => {
    const cost = (i: number) => users.get(String(path[i]))! + Math.abs(i / path.length - 0.5);
    const order = path.map((_, i) => i).sort((a, b) => cost(a) - cost(b));
    return { places: order.map((i) => path[i]), text: String(rank + 1), colour };
  });
}

interface Props {
  project: Project;
  ways: Way[];
  /** The rank to highlight, from 1. */
  chosen: number | null;
  onChoose: (rank: number) => void;
  places: Partial<Record<End, string | null>>;
  cells: number[][][];
}

export function Drawing({ project, ways, chosen, onChoose, places, cells }: Props) {
  const line = (points: number[][]) => `M${points.map((at) => project(at)).join("L")}`;
  // The likeliest is widest and lies lowest, so that a shared stretch shows every path on it.
  const ranks = ways.map((_, i) => i + 1).sort((a, b) => +(a === chosen) - +(b === chosen));
  return (
    <g>
      {Object.entries(places).map(([end, text]) => {
        const sides = text?.split(",").map(Number) ?? [];
        if (![2, 4].includes(sides.length) || sides.some(Number.isNaN)) return null;
        const [[left, bottom], [right, top]] = [project(sides.slice(0, 2)), project(sides.slice(-2))];
        return (
          <g class="end">
            <rect
              x={left - 2}
              y={top - 2}
              width={Math.max(right - left, 0) + 4}
              height={Math.max(bottom - top, 0) + 4}
            />
            <text class="haloed" x={left - 2} y={top - 7}>
              {ENDS[end as End]}
            </text>
          </g>
        );
      })}
      {ranks.map((rank) => {
        const { path, colour } = ways[rank - 1];
        const width = rank === chosen ? 6 : Math.max(9 - (7 * (rank - 1)) / Math.max(ways.length - 1, 2), 2);
        return (
          <g
            key={rank}
            class={`way ${!chosen ? "" : rank === chosen ? "chosen" : "faded"}`}
            style={{ color: css(colour) }}
            onClick={() => onChoose(rank)}
          >
            {rank === chosen && <path class="halo" d={line(path)} />}
            <path d={line(path)} stroke-width={width} />
            <Arrowhead along={path.slice(-2).map(project)} colour={colour} scale={1.4} />
          </g>
        );
      })}
      {cells.map((corners) => (
        <path class="cell" d={`${line(corners)}Z`} />
      ))}
    </g>
  );
}
