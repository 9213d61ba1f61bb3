/** Representatives on the map: thick lines with arrowheads, over thin grey trajectories. */
import { PathLayer } from "@deck.gl/layers";
import type { Schemas } from "../../api/requests";
import { type Colour, css, GREY } from "../../colours";
import type { Tag } from "../../map/TrajectoryMap";
import { Problem } from "../../parts/states";

export type Line = Schemas["Representative"] & { colour: Colour; faint: boolean };

export const grey = () => GREY;
const MOST_ARROWS = 200;

/** A white casing keeps each line apart from what lies under it. */
export function lineLayers(lines: Line[]) {
  const most = lines.reduce((sofar, one) => Math.max(sofar, one.trajectories), 1);
  const data = lines.flatMap((one) => one.line.map((piece) => ({ ...one, piece })));
  return [2, 0].map(
    (casing) => () =>
      new PathLayer<(typeof data)[number]>({
        id: `representatives-${casing}`,
        data,
        getPath: (one) => one.piece,
        getColor: (one) => [...(casing ? ([255, 255, 255] as const) : one.colour), one.faint ? 50 : 255],
        getWidth: (one) => casing + 2.5 + 3 * Math.sqrt(one.trajectories / most),
        widthUnits: "pixels",
        capRounded: true,
        jointRounded: true,
        pickable: !casing,
      }),
  );
}

/** Its number, at its middle if there is room. */
export function lineTag({ cluster, line, colour }: Line): Tag {
  const points = line.flat();
  return { places: points.slice((points.length - 1) >> 1, -1), text: String(cluster), colour };
}

export const arrows = (lines: Line[]) => (project: (at: number[]) => number[]) =>
  lines
    .filter((one) => !one.faint && one.line.length)
    .slice(0, MOST_ARROWS)
    .map(({ line, colour }) => {
      const piece = line.at(-1)!;
      const [[x0, y0], [x1, y1]] = [piece[Math.max(piece.length - 4, 0)], piece.at(-1)!].map(project);
      const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
      return (
        <path
          class="arrowhead"
          d="M-4-6L8 0L-4 6Z"
          fill={css(colour)}
          transform={`translate(${x1} ${y1}) rotate(${degrees})`}
        />
      );
    });

export const Warnings = ({ warnings }: { warnings: string[] }) => (
  <>
    {warnings.map((warning) => (
      <Problem error={warning} />
    ))}
  </>
);
