/** The clusters of a run without a merge history: their list, their map and the picked trajectory. */
import type { ComponentChildren } from "preact";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { useRunShapes } from "../../map/shapes";
import type { MapProps } from "../../map/TrajectoryMap";
import { Awaiting } from "../../parts/states";
import { ClusterList } from "./ClusterList";
import { ClusterMap } from "./ClusterMap";
import { TrajectoryPanel } from "./TrajectoryPanel";

/** Where a cut that is not saved comes from: the routes that answer with its `Cut` and its `Colouring`. */
export interface Unsaved {
  clusters: string;
  colouring: string;
}

export function useClusters(run: Run, unsaved?: Unsaved | null) {
  const base = path`/runs/${run.name}`;
  const [picked] = useParameter("trajectory");
  return {
    shapes: useRunShapes(run),
    colouring: useApi<Schemas["Colouring"]>(unsaved?.colouring ?? `${base}/colouring`),
    cut: useApi<Schemas["Cut"]>(unsaved?.clusters ?? `${base}/clusters`),
    member: useApi<Schemas["Member"]>(picked && withQuery(`${base}/trajectory`, { id: picked })),
    unsaved: !!unsaved,
  };
}

interface Props {
  run: Run;
  found: ReturnType<typeof useClusters>;
  map?: Pick<MapProps, "layers" | "overlay" | "onBox" | "stress" | "children"> & { muted?: boolean };
  /** A panel under the map, and panels beside it. */
  below?: ComponentChildren;
  beside?: ComponentChildren;
}

export function Clustering({ run, found, map, below, beside }: Props) {
  const { shapes, colouring, cut, member, unsaved } = found;
  if (!shapes.value) return <Awaiting for={[shapes]} class="workbench" />;
  return (
    <div class={`workbench plain ${below ? "with-below" : ""}`}>
      <ClusterList run={run} cut={cut} colours={colouring.value?.colours} unsaved={unsaved} />
      <ClusterMap
        {...map}
        shapes={shapes.value}
        colouring={colouring.value}
        cut={cut.value}
        member={member.value}
      />
      {below && <div class="below">{below}</div>}
      <aside>
        <TrajectoryPanel run={run} member={member} />
        {beside}
      </aside>
    </div>
  );
}

export const PlainClustering = ({ run }: { run: Run }) => <Clustering run={run} found={useClusters(run)} />;
