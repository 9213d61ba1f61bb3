/** A bar for each ordered trajectory, in the colour of its cluster, with a cut that can be dragged. */
import { useMemo } from "preact/hooks";
import { useParameter } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour, css } from "../../colours";
import { rounded, whole } from "../../format";
import { useSize } from "../../parts/size";
import { useVisibility } from "../run/ClusterList";

interface Props {
  plot: Schemas["ReachabilityPlot"];
  colouring?: Schemas["PlotColouring"];
  cut: number;
  unit: string;
  onCut: (cut: number) => void;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [66, 14, 8, 34];
const KEY_STEPS = 50;

/** Round values from 0 to `most`, about `count` of them. */
function ticks(most: number, count: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= most / count)!;
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, i) => i * step);
}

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
  function drag(event: PointerEvent) {
    if (!event.buttons) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    move((top * (floor - event.clientY + box.current!.getBoundingClientRect().top)) / (floor - TOP));
  }

  function press(event: KeyboardEvent) {
    const change = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 }[event.key];
    if (!change) return;
    event.preventDefault();
    move(cut + (change * top) / KEY_STEPS);
  }

  const marked = picked === null ? -1 : plot.trajectories.indexOf(picked);
  return (
    <div class="plot dendrogram" ref={box}>
      {width > 0 && (
        <svg onPointerDown={drag} onPointerMove={drag}>
          <text class="axis-title" transform={`translate(11,${(TOP + floor) / 2}) rotate(-90)`}>
            Distance{unit && ` (${unit})`}
          </text>
          <text class="axis-title" x={LEFT + width / 2} y={size.height - 8}>
            Trajectories, in the order of the walk
          </text>
          {ticks(top, 6).map((level) => (
            <g class="tick" transform={`translate(0,${y(level)})`}>
              <line x1={LEFT - 3} x2={LEFT + width} />
              <text x={LEFT - 6}>{rounded(level)}</text>
            </g>
          ))}
          {ticks(count, Math.min(count, 8)).map((position) => (
            <text class="axis-title" x={x(position)} y={floor + 10}>
              {whole(position)}
            </text>
          ))}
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
          <g
            class="cut"
            transform={`translate(0,${y(cut)})`}
            tabindex={0}
            role="slider"
            aria-label="Cut"
            aria-valuemin={0}
            aria-valuemax={plot.eps}
            aria-valuenow={cut}
            onKeyDown={press}
          >
            <line x1={LEFT} x2={LEFT + width} />
            <circle cx={LEFT + width} r="5" />
          </g>
        </svg>
      )}
    </div>
  );
}
