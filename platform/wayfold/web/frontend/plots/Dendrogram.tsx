/** The top of the tree, with a cut that can be dragged. A merge stands as high as all that is lost by then. */
import { useContext } from "preact/hooks";
import { type Colour, css } from "../colours";
import { counted, percent } from "../format";
import { type History, mergedAt, retainedAt, sizeOf, stepThatMade } from "../history";
import { useSize } from "../parts/size";
import { LossUnit } from "./lossUnit";

interface Props {
  history: History;
  /** How many nodes the bottom row holds. */
  width: number;
  count: number;
  /** The colours of the cut's nodes. */
  colours: Map<number, Colour>;
  onCount: (count: number) => void;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [58, 8, 14, 8];

export function Dendrogram({ history, width, count, colours, onCount }: Props) {
  const [box, size] = useSize();
  const most = retainedAt(history, width);
  // The square root gives more room to the small losses near the bottom, where cuts usually fall.
  const level = (retained: number) =>
    TOP + (size.height - TOP - BOTTOM) * (1 - Math.sqrt(Math.max(1 - retained / most, 0)));
  const heightAt = (clusters: number) => level(retainedAt(history, clusters));
  const cutAt = (clusters: number) => (heightAt(clusters) + (clusters > 1 ? heightAt(clusters - 1) : 0)) / 2;

  const lines: preact.JSX.Element[] = [];
  let placed = 0;
  function place(node: number, above: number, inherited?: Colour): number {
    const [step, colour] = [stepThatMade(history, node), colours.get(node) ?? inherited];
    const stroke = colour ? css(colour) : "#8c959f";
    const isOpen = step > history.leaves - width;
    const y = heightAt(isOpen ? history.leaves - step : width);
    const xs = isOpen
      ? mergedAt(history, step).map((child) => place(child, y, colour))
      : Array(2).fill(LEFT + ((size.width - LEFT - RIGHT) * (placed++ + 0.5)) / width);
    const x = (xs[0] + xs[1]) / 2;
    lines.push(
      <path d={`M${xs[0]},${y}H${xs[1]}M${x},${y}V${above}`} stroke={stroke}>
        <title>{`Node ${node}: ${counted(sizeOf(history, node), "trajectory", "trajectories")}`}</title>
      </path>,
    );
    return x;
  }
  place(2 * history.leaves - 2, TOP - 4);

  function drag(event: PointerEvent) {
    if (!event.buttons) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    const y = event.clientY - box.current!.getBoundingClientRect().top;
    let clusters = 1;
    while (clusters < width && heightAt(clusters) < y) clusters++;
    if (clusters !== count) onCount(clusters);
  }

  function press(event: KeyboardEvent) {
    const change = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!change) return;
    event.preventDefault();
    onCount(Math.min(Math.max(count + change, 1), history.leaves));
  }

  const cut = Math.min(cutAt(count), size.height - BOTTOM);
  return (
    <div class="plot dendrogram" ref={box}>
      <svg onPointerDown={drag} onPointerMove={drag}>
        <text class="axis-title" transform={`translate(11,${size.height / 2}) rotate(-90)`}>
          {useContext(LossUnit) === "nats" ? "Information retained" : "Retained"}
        </text>
        {[0, 7 / 16, 3 / 4, 15 / 16, 1].map((share) => (
          <g class="tick" transform={`translate(0,${level(share * most)})`}>
            <line x1={LEFT - 3} x2={size.width - RIGHT} />
            <text x={LEFT - 6}>{percent(share * most, 0)}</text>
          </g>
        ))}
        <g class="branches">{size.height > 0 && lines}</g>
        <g
          class="cut"
          transform={`translate(0,${cut})`}
          tabindex={0}
          role="slider"
          aria-label="Cut"
          aria-valuemin={1}
          aria-valuemax={history.leaves}
          aria-valuenow={count}
          onKeyDown={press}
        >
          <line x1={LEFT} x2={size.width - RIGHT} />
          <circle cx={size.width - RIGHT} r="5" />
        </g>
      </svg>
    </div>
  );
}
