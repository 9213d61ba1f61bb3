/** A run's own cut on a map, for showing runs side by side. */
import { useCallback } from "preact/hooks";
import { useApi } from "../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../api/requests";
import { clusterColour, GREY } from "../colours";
import { Awaiting } from "../parts/states";
import { useShapes } from "./shapes";
import { TrajectoryMap } from "./TrajectoryMap";

interface Props {
  run: Run;
  /** The run whose colours matching clusters take. */
  like: string;
  /** If given, only these trajectories are in colour. */
  only?: Set<string>;
  cameraName?: string;
}

export function RunMap({ run, like, only, cameraName }: Props) {
  const shapes = useShapes(run.dataset, run.dataset_version);
  const colouring = useApi<Schemas["Colouring"]>(withQuery(path`/runs/${run.name}/colouring`, { like }));
  const { clusters, colours } = colouring.value ?? { clusters: [], colours: [] };
  const own = useCallback((row: number) => clusterColour(colours[clusters[row]]), [colouring.value]);
  const grey = useCallback(() => GREY, []);
  const chosen = useCallback(
    (row: number) => (only?.has(shapes.value!.names[row]) ? own(row) : null),
    [own, only],
  );
  if (!shapes.value || !colouring.value) return <Awaiting for={[shapes, colouring]} class="map" />;
  return (
    <TrajectoryMap
      shapes={shapes.value}
      paint={only ? grey : own}
      stress={only && chosen}
      cameraName={cameraName}
    />
  );
}
