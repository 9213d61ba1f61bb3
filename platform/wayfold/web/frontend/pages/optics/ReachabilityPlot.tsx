/** A bar for each ordered trajectory, in the colour of its cluster, with a cut that can be dragged. */
import { useMemo } from "preact/hooks";
import { useParameter } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour, css } from "../../colours";
import { rounded, whole, withUnit } from "../../format";
import { useSize } from "../../parts/size";
import { Axis } from "../../plots/Axis";
import { Cuttable } from "../../plots/Cuttable";
import { ticks } from "../../plots/ticks";
import { useVisibility } from "../clusters/visibility";

interface Props {
  plot: Schemas["ReachabilityPlot"];
  colouring?: Schemas["PlotColouring"];
  cut: number;
  unit: string;
  onCut: (cut: number) => void;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [66, 14, 8, 34];
const KEY_STEPS = 50;

export function ReachabilityPlot({ plot, colouring, cut, unit, onCut }: Props) {
  const [box, size] = useSize();
  const [picked] = useParameter("trajectory");
  const { shows } = useVisibility();
  const [count, top] = [plot.reachability.length, plot.eps || 1];
  const [width, floor] = [size.width - LEFT - RIGHT, size.height - BOTTOM];
  const x = (position: number) => LEFT + (width * position) / count;
  const y = (level: number) => floor - ((floor - TOP) * level) / top;

  // Where bars outnumber pixels, the tallest stands for the others, so that no wall between valleys is lost.
  const outlines = useMemo(() => {
    const columns = Math.min(count, Math.floor(width));
    const found = new Map<number, string>();
    const level = (position: number) => plot.reachability[position] ?? top;
    for (let column = 0; column < columns; column++) {
      const [first, stop] = [column, column + 1].map((edge) => Math.floor((edge * count) / columns));
      let tallest = first;
      for (let position = first; position < stop; position++)
        if (level(position) > level(tallest)) tallest = position;
      const cluster = colouring?.plot[tallest] ?? -1;
      const bar = `M${x(first)},${floor}V${Math.min(y(level(tallest)), floor - 2)}H${x(stop)}V${floor}`;
      found.set(cluster, (found.get(cluster) ?? "") + bar);
    }
    return [...found];
  }, [plot, colouring, size]);

  const move = (level: number) => onCut(+level.toPrecision(3));
  const area = { left: LEFT, top: TOP, right: LEFT + width, bottom: floor };
  const marked = picked === null ? -1 : plot.trajectories.indexOf(picked);
  return (
    <div class="plot" ref={box}>
      {width > 0 && (
        <Cuttable
          area={area}
          y={y(cut)}
          value={cut}
          range={[0, plot.eps]}
          onDrag={(at) => move((top * (floor - at)) / (floor - TOP))}
          onStep={(up) => move(cut + (up * top) / KEY_STEPS)}
        >
          <Axis
            side="left"
            area={area}
            title={withUnit("Distance", unit)}
            marks={ticks(0, top).map((level) => [y(level), rounded(level)])}
          />
          <Axis
            side="bottom"
            area={area}
            grid={false}
            title="Trajectories, in the order of the walk"
            marks={ticks(0, count, Math.min(count, 8)).map((position) => [x(position), whole(position)])}
          />
          <g class="bars">
            {outlines.map(([cluster, outline]) => (
              <path
                d={outline}
                fill={css(clusterColour(colouring?.colours[cluster]))}
                opacity={shows(cluster) ? 1 : 0.15}
              >
                <title>{cluster < 0 ? "Noise" : `Cluster ${cluster}`}</title>
              </path>
            ))}
          </g>
          {marked >= 0 && <path class="picked" d={`M${x(marked + 0.5)},${floor}l5,8h-10zV${TOP}`} />}
        </Cuttable>
      )}
    </div>
  );
}
