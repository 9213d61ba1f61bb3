/** A run's own cut on a map, for showing runs side by side. */
import { useCallback } from "preact/hooks";
import { useApi } from "../api/hooks";
import { can } from "../api/methods";
import { path, type Run, type Schemas, withQuery } from "../api/requests";
import { clusterColour, grey } from "../colours";
import { Awaiting } from "../parts/states";
import { useShapes } from "./shapes";
import { clusterTags } from "./tags";
import { TrajectoryMap } from "./TrajectoryMap";

interface Props {
  run: Run;
  /** The run whose colours matching clusters take, and whose data the camera first fits. */
  like: Run;
  /** If given, only these trajectories are in colour. */
  only?: Set<string>;
  cameraName?: string;
}

export function RunMap({ run, like, only, cameraName }: Props) {
  const shapes = useShapes(run);
  const frame = useShapes(like).value;
  const clustered = can(run.method, "clusters");
  const colouring = useApi<Schemas["Colouring"]>(
    clustered ? withQuery(path`/runs/${run.name}/colouring`, { like: like.name }) : null,
  );
  const cut = useApi<Schemas["Cut"]>(clustered ? path`/runs/${run.name}/clusters` : null).value;
  const { clusters, colours } = colouring.value ?? { clusters: [], colours: [] };
  const own = useCallback((row: number) => clusterColour(colours[clusters[row]]), [colouring.value]);

  const chosen = useCallback(
    (row: number) => (only?.has(shapes.value!.names[row]) ? own(row) : null),
    [own, only],
  );
  if (!shapes.value || (clustered && !colouring.value))
    return <Awaiting for={[shapes, colouring]} class="map" />;
  return (
    <TrajectoryMap
      shapes={shapes.value}
      frame={frame}
      paint={only ? grey : own}
      stress={only && chosen}
      tags={cut && clusterTags(shapes.value, cut.clusters, colours)}
      cameraName={cameraName}
    />
  );
}
