/** One feature: a histogram for each cluster over one axis, with its quartiles and median. */
import type { Schemas } from "../../api/requests";
import { type Colour, css } from "../../colours";
import { brief, clusterName, percent, rounded, titled, whole, withUnit } from "../../format";
import { useSize } from "../../parts/size";
import { Axis } from "../../plots/Axis";
import { multiples, ticks } from "../../plots/ticks";
import "./features.css";

interface Props {
  of: Schemas["Distribution"];
  clusters: number[];
  colourOf: (cluster: number) => Colour;
  /** Whether the rows are clusters, and show their numbers. */
  named: boolean;
}

const [LEFT, RIGHT, AXIS] = [38, 60, 18];
const COUNTS = ["points", "stops"];

function marks({ feature, scale, edges }: Schemas["Distribution"]): number[] {
  const [low, high] = [edges[0], edges.at(-1)!];
  if (feature === "direction") return multiples(0, 360, 90);
  if (scale === "log") {
    const decades = Math.log10(high / low);
    return multiples(Math.log10(low), Math.log10(high), decades > 2.5 ? 1 : 0.5).map(
      (power) => +(10 ** power).toPrecision(1),
    );
  }
  const found = ticks(low, high, 5);
  return COUNTS.includes(feature) ? found.filter(Number.isInteger) : found;
}

export function Histograms({ of, clusters, colourOf, named }: Props) {
  const [box, { width }] = useSize();
  const { feature, edges, unit } = of;
  const rows = clusters.map((cluster) => of.clusters.find((one) => one.cluster === cluster));
  const pitch = Math.max(13, Math.min(60, 150 / clusters.length));
  const along = of.scale === "log" ? (value: number) => Math.log(Math.max(value, edges[0])) : Number;
  const [low, high] = [along(edges[0]), along(edges.at(-1)!)];
  const x = (value: number) =>
    LEFT + Math.max(width - LEFT - RIGHT, 0) * Math.min(Math.max((along(value) - low) / (high - low), 0), 1);
  const bottom = pitch * clusters.length;
  return (
    <figure class="histograms" aria-label={feature} ref={box}>
      <figcaption title={of.meaning}>
        <b>{withUnit(titled(feature), unit)}</b>
        {of.scale === "log" && <span class="quiet">log scale</span>}
        {of.clusters.length > 1 && (
          <span class="quiet separation" title="The share of its variance that lies between the clusters">
            separates {percent(of.separation, 0)}
          </span>
        )}
      </figcaption>
      <svg height={bottom + AXIS}>
        <Axis
          side="bottom"
          area={{ left: LEFT, top: 0, right: width - RIGHT, bottom }}
          marks={marks(of).map((value) => [x(value), brief(value)])}
        />
        <text class="median" x={width} y={bottom + 11}>
          median
        </text>
        {rows.map((row, i) => {
          const [, q1, median, q3] = row?.quartiles ?? [];
          const most = Math.max(...(row?.counts ?? []));
          // Directions may have their middle half across north.
          const spans =
            q1 <= q3
              ? [[q1, q3]]
              : [
                  [q1, 360],
                  [0, q3],
                ];
          return (
            <g transform={`translate(0 ${pitch * (i + 1) - 2})`}>
              <text class="name" x={LEFT - 6} y={-4}>
                {named && clusterName(clusters[i])}
              </text>
              <text class="median" x={width} y={-4}>
                {rounded(median)}
              </text>
              {row && (
                <g fill={css(colourOf(row.cluster))}>
                  <title>
                    {`${whole(row.counts.reduce((a, b) => a + b))} trajectories. ` +
                      `Minimum, quartiles and maximum: ${row.quartiles.map(rounded).join(" · ")}`}
                  </title>
                  {row.counts.map((count, bin) => {
                    const [left, height] = [x(edges[bin]), Math.max(((pitch - 4) * count) / most, 1)];
                    const across = Math.max(x(edges[bin + 1]) - left - 0.5, 0);
                    return count > 0 && <rect x={left} width={across} y={-height} height={height} />;
                  })}
                  {spans.map(([from, to]) => (
                    <line x1={x(from)} x2={x(to)} />
                  ))}
                  <circle cx={x(median)} r={2.2} />
                </g>
              )}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}
