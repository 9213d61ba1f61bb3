/** The clusters of a run: their list, their map and the picked trajectory. A method adds its own panels. */
import type { ComponentChildren } from "preact";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { useShapes } from "../../map/shapes";
import { Layout } from "../../parts/layout";
import { Picked } from "../../parts/Picked";
import { Awaiting } from "../../parts/states";
import { ClusterList } from "./ClusterList";
import { type Additions, ClusterMap } from "./ClusterMap";
import { Membership } from "./Membership";
import { Outliers, useOutliers } from "./Outliers";

/** `at` gives the route that answers with the `clusters` or the `colouring`, for a cut that may not be the run's own. */
export function useClusters(run: Run, at = (route: string) => path`/runs/${run.name}/${route}`) {
  return {
    colouring: useApi<Schemas["Colouring"]>(at("colouring")),
    cut: useApi<Schemas["Cut"]>(at("clusters")),
  };
}

interface Props {
  run: Run;
  found: ReturnType<typeof useClusters>;
  unsaved?: boolean;
  map?: Additions;
  /** Panels under the map, and beside it. */
  below?: ComponentChildren;
  beside?: ComponentChildren;
  besideWidth?: string;
}

export function Clustering({
  run,
  found: { colouring, cut },
  unsaved,
  map,
  below,
  beside,
  besideWidth,
}: Props) {
  const shapes = useShapes(run);
  const [picked] = useParameter("trajectory");
  const member = useApi<Schemas["Member"]>(
    picked && withQuery(path`/runs/${run.name}/trajectory`, { id: picked }),
  );
  const outliers = useOutliers(run);
  const colourOf = (cluster: number) => clusterColour(colouring.value?.colours[cluster]);
  const panels = (
    <>
      <Outliers loaded={outliers} />
      <Picked loaded={member} show={(found) => <Membership run={run} found={found} />} />
      {beside}
    </>
  );
  return (
    <Layout
      left={<ClusterList run={run} cut={cut} colourOf={colourOf} unsaved={unsaved} />}
      right={panels}
      rightWidth={besideWidth}
    >
      {shapes.value ? (
        <ClusterMap
          {...map}
          shapes={shapes.value}
          colouring={colouring.value}
          cut={cut.value}
          member={member.value}
          outliers={outliers.value?.outliers}
        />
      ) : (
        <Awaiting for={[shapes]} class="map" />
      )}
      {below}
    </Layout>
  );
}

export const PlainClustering = ({ run }: { run: Run }) => <Clustering run={run} found={useClusters(run)} />;
