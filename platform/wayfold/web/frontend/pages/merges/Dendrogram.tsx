/** The top of the tree, with a cut that can be dragged. A merge stands as high as all that is lost by then. */
import type { JSX } from "preact";
import { type Colour, css } from "../../colours";
import { counted, percent } from "../../format";
import { useSize } from "../../parts/size";
import { Axis } from "../../plots/Axis";
import { Cuttable } from "../../plots/Cuttable";
import type { Mark } from "../../plots/ticks";
import { type History, mergedAt, retainedAt, sizeOf, stepThatMade } from "./history";

interface Props {
  history: History;
  /** How many nodes the bottom row holds. */
  width: number;
  count: number;
  title: string;
  /** The colours of the cut's nodes. */
  colours: Map<number, Colour>;
  onCount: (count: number) => void;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [54, 8, 14, 8];

export function Dendrogram({ history, width, count, title, colours, onCount }: Props) {
  const [box, size] = useSize();
  const most = retainedAt(history, width);
  // The square root gives more room to the small losses near the bottom, where cuts usually fall.
  const level = (retained: number) =>
    TOP + (size.height - TOP - BOTTOM) * (1 - Math.sqrt(Math.max(1 - retained / most, 0)));
  const heightAt = (clusters: number) => level(retainedAt(history, clusters));
  const cutAt = (clusters: number) => (heightAt(clusters) + (clusters > 1 ? heightAt(clusters - 1) : 0)) / 2;

  const lines: JSX.Element[] = [];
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
        <title>{`Node ${node}: ${counted(sizeOf(history, node), "trajectory")}`}</title>
      </path>,
    );
    return x;
  }
  place(2 * history.leaves - 2, TOP - 4);

  function drag(y: number) {
    let clusters = 1;
    while (clusters < width && heightAt(clusters) < y) clusters++;
    if (clusters !== count) onCount(clusters);
  }

  const area = { left: LEFT, top: TOP, right: size.width - RIGHT, bottom: size.height - BOTTOM };
  const marks = [0, 7 / 16, 3 / 4, 15 / 16, 1].map((share): Mark => [
    level(share * most),
    percent(share * most, 0),
  ]);
  return (
    <div class="plot dendrogram" ref={box}>
      <Cuttable
        area={area}
        y={Math.min(cutAt(count), area.bottom)}
        value={count}
        range={[1, history.leaves]}
        onDrag={drag}
        onStep={(up) => onCount(Math.min(Math.max(count - up, 1), history.leaves))}
      >
        <Axis side="left" area={area} title={title} marks={marks} />
        <g class="branches">{size.height > 0 && lines}</g>
      </Cuttable>
    </div>
  );
}
