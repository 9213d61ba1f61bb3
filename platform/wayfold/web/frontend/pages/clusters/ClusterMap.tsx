/** A clustering's map: the clusters of the cut or, at a step, the two nodes that merge. */
import { useCallback, useMemo } from "preact/hooks";
import { useList, useNumber } from "../../address";
import type { Schemas } from "../../api/requests";
import { BLUE, clusterColour, GREY, RED } from "../../colours";
import { whole } from "../../format";
import type { Shapes } from "../../map/shapes";
import { clusterTags } from "../../map/tags";
import { type MapProps, TrajectoryMap } from "../../map/TrajectoryMap";
import { Key } from "../../parts/facts";
import { pickTrajectory } from "../../parts/Picked";
import { type History, holders, mergedAt, sizeOf } from "../merges/history";
import { useStep } from "../merges/StepBar";
import { OUTLIER_COUNTS } from "./Outliers";
import { useVisibility } from "./visibility";

/** What a method may add. `stress` marks rows unless a step or the outliers are shown, and all others are then grey. */
export type Additions = Pick<MapProps, "overlay" | "onBox" | "stress" | "children"> & { history?: History };

interface Props extends Additions {
  shapes: Shapes;
  colouring?: Schemas["Colouring"];
  cut?: Schemas["Cut"];
  member?: Schemas["Member"];
  outliers?: Schemas["Outlier"][];
}

export function ClusterMap({ shapes, history, colouring, cut, member, outliers, children, ...more }: Props) {
  const [step] = useStep();
  const [pair] = useList("pair");
  const [asked, ask] = useNumber("outliers");
  const visibility = useVisibility();
  const atStep = !!history && step !== null && Number.isInteger(step) && step >= 1 && step < history.leaves;
  const nodes = !atStep ? [] : pair.length === 2 ? pair.map(Number) : mergedAt(history, step);

  const muted = atStep || !!outliers || !!more.stress;
  const paint = useCallback(
    (row: number) => {
      if (!colouring) return GREY;
      const cluster = colouring.clusters[row];
      if (!visibility.shows(cluster)) return null;
      return muted ? GREY : clusterColour(colouring.colours[cluster]);
    },
    [colouring, visibility.key, muted],
  );
  const stress = useMemo(() => {
    const odd = new Set(outliers?.map((one) => one.trajectory));
    if (!atStep) return outliers ? (row: number) => (odd.has(shapes.names[row]) ? RED : null) : more.stress;
    const sides = holders(history, nodes);
    return (row: number) => [RED, BLUE][sides[history.shown[row] ?? shapes.leaves[row]]] ?? null;
  }, [history, nodes.join(), outliers, more.stress]);

  const tags = useMemo(() => {
    if (atStep || outliers || !cut || cut.count !== colouring?.colours.length) return [];
    return clusterTags(
      shapes,
      cut.clusters.filter(({ cluster }) => visibility.shows(cluster)),
      colouring.colours,
    );
  }, [cut, colouring, visibility.key, atStep, outliers]);

  return (
    <TrajectoryMap
      {...more}
      shapes={shapes}
      paint={paint}
      stress={stress}
      tags={tags}
      trace={member?.pieces}
      onPick={pickTrajectory}
    >
      {children}
      {!atStep && (!!outliers || !!cut?.noise || colouring?.outlier_scores.some(Boolean)) && (
        <button
          aria-pressed={!!outliers}
          title="Mark and list those that fit their cluster worst"
          onClick={() => ask(asked === null ? OUTLIER_COUNTS[0] : null)}
        >
          Outliers
        </button>
      )}
      {nodes.map((node, side) => (
        <Key colour={[RED, BLUE][side]}>
          node {node} ({whole(sizeOf(history!, node) ?? 0)})
        </Key>
      ))}
    </TrajectoryMap>
  );
}
