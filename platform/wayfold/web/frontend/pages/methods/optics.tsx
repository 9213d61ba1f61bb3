/** An OPTICS run: its clusters on the map, over the reachability plot. */
import { useNumber } from "../../address";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { PlotPanel } from "../optics/PlotPanel";
import { Summary } from "../optics/Summary";
import { distanceUnit } from "../optics/unit";
import { Clustering, PlainClustering, useClusters } from "../run/Clustering";

function Ordered({ run }: { run: Run }) {
  const [asked] = useNumber("cut");
  const { cut: own, eps } = run.parameters as { cut: number; eps: number };
  const cut = asked === null || asked === own ? null : Math.min(Math.max(asked, 0), eps);
  const at = (route: string) => withQuery(path`/runs/${run.name}/reachability/${route}`, { cut });
  const found = useClusters(run, { clusters: at("clusters"), colouring: at("colouring") });
  const colouring = found.colouring.value as Schemas["PlotColouring"] | undefined;
  const unit = distanceUnit(run, found.shapes.value?.geographic);
  return (
    <Clustering
      run={run}
      found={{ ...found, unsaved: cut !== null }}
      below={<PlotPanel run={run} cut={cut ?? own} unit={unit} colouring={colouring} />}
      beside={<Summary run={run} cut={found.cut.value} unsaved={cut !== null} />}
    />
  );
}

export default function Optics({ run }: { run: Run }) {
  return run.kind === "apply" ? <PlainClustering run={run} /> : <Ordered run={run} />;
}
