/** The workbench's map: the clusters of the cut or, at a step, the two nodes that merge. */
import { useCallback, useMemo } from "preact/hooks";
import { setParameter, useList, useNumber } from "../../address";
import type { Schemas } from "../../api/requests";
import { BLUE, clusterColour, GREY, RED } from "../../colours";
import { whole } from "../../format";
import { type History, holders, mergedAt, sizeOf } from "../../history";
import { fixAt, type Shapes } from "../../map/shapes";
import { type MapProps, type Tag, TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { useVisibility } from "./ClusterList";
import { useStep } from "./StepBar";

/** `stress` marks rows unless a step or the outliers are shown. */
interface Props extends Pick<MapProps, "layers" | "overlay" | "onBox" | "stress" | "children"> {
  shapes: Shapes;
  /** Whether all that is not stressed is grey. */
  muted?: boolean;
  history?: History;
  colouring?: Schemas["Colouring"];
  cut?: Schemas["Cut"];
  member?: Schemas["Member"];
}

const MOST_TAGS = 40;
const MARKED_SHARE = 0.02;
const pick = (name: string | null) => setParameter("trajectory", name);

export function ClusterMap({ shapes, history, colouring, cut, member, muted, children, ...more }: Props) {
  const [step] = useStep();
  const [pair] = useList("pair");
  const [outliers, setOutliers] = useNumber("outliers");
  const visibility = useVisibility();
  const atStep = !!history && step !== null && Number.isInteger(step) && step >= 1 && step < history.leaves;
  const nodes = !atStep ? [] : pair.length === 2 ? pair.map(Number) : mergedAt(history, step);

  const paint = useCallback(
    (row: number) => {
      if (!colouring) return GREY;
      const cluster = colouring.clusters[row];
      return !visibility.shows(cluster)
        ? null
        : atStep || outliers !== null || muted
          ? GREY
          : clusterColour(colouring.colours[cluster]);
    },
    [colouring, visibility.key, atStep, outliers !== null, muted],
  );
  const isOutlier = (row: number) =>
    !!colouring && colouring.outlier_scores[row] >= outliers! && visibility.shows(colouring.clusters[row]);
  const highScore = () =>
    colouring?.outlier_scores.toSorted((a, b) => b - a)[Math.floor(MARKED_SHARE * shapes.names.length)] ?? 0;
  const stress = useMemo(() => {
    if (!atStep) return outliers === null ? more.stress : (row: number) => (isOutlier(row) ? RED : null);
    const sides = holders(history, nodes);
    return (row: number) => [RED, BLUE][sides[history.shown[row] ?? shapes.leaves[row]]] ?? null;
  }, [history, nodes.join(), outliers, colouring, visibility.key, more.stress]);

  // A cluster's number stands near the end of its most typical member, which also shows its direction.
  const tags = useMemo(() => {
    if (atStep || outliers !== null || !cut || cut.count !== colouring?.colours.length) return [];
    const listed = cut.clusters.filter(
      ({ cluster, typical }) => typical !== null && visibility.shows(cluster),
    );
    return listed.slice(0, MOST_TAGS).map(({ cluster, typical }): Tag => {
      const piece = shapes.owners.lastIndexOf(shapes.names.indexOf(typical!));
      const [first, last] = [shapes.offsets[piece], shapes.offsets[piece + 1] - 1];
      const places = Array.from({ length: 12 }, (_, i) =>
        fixAt(shapes, Math.round(last - (last - first) * 0.04 * i)),
      );
      return { places, text: String(cluster), colour: clusterColour(colouring.colours[cluster]) };
    });
  }, [cut, colouring, visibility.key, atStep, outliers]);

  return (
    <TrajectoryMap
      {...more}
      shapes={shapes}
      paint={paint}
      stress={stress}
      tags={tags}
      trace={member?.pieces}
      onPick={pick}
    >
      {children}
      {!atStep && colouring?.outlier_scores.some(Boolean) && (
        <button
          aria-pressed={outliers !== null}
          title="A trajectory's loss against its own cluster, over the usual loss there"
          onClick={() => setOutliers(outliers === null ? highScore() : null)}
        >
          Outliers
        </button>
      )}
      {!atStep && outliers !== null && (
        <span>
          <label>
            <Swatch colour={RED} /> {whole(shapes.names.filter((_, row) => isOutlier(row)).length)} score at
            least
            <input
              type="number"
              min={0}
              step={0.1}
              value={outliers}
              onChange={(event) => setOutliers(event.currentTarget.valueAsNumber || 0)}
            />
          </label>
        </span>
      )}
      {nodes.map((node, side) => (
        <span>
          <Swatch colour={[RED, BLUE][side]} /> node {node} ({whole(sizeOf(history!, node) ?? 0)})
        </span>
      ))}
    </TrajectoryMap>
  );
}
