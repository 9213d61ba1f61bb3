/** An OPTICS run: its clusters on the map, over the reachability plot. */
import { useNumber } from "../../address";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { Clustering, PlainClustering, useClusters } from "../clusters/Clustering";
import { CutFacts } from "../optics/CutFacts";
import { PlotPanel } from "../optics/PlotPanel";

function Ordered({ run }: { run: Run }) {
  const [asked] = useNumber("cut");
  const { cut: own, eps } = run.parameters as { cut: number; eps: number };
  const cut = asked === null || asked === own ? null : Math.min(Math.max(asked, 0), eps);
  const found = useClusters(run, (route) =>
    withQuery(path`/runs/${run.name}/reachability/${route}`, { cut }),
  );
  const colouring = found.colouring.value as Schemas["PlotColouring"] | undefined;
  return (
    <Clustering
      run={run}
      found={found}
      unsaved={cut !== null}
      below={<PlotPanel run={run} tried={cut} colouring={colouring} />}
      beside={<CutFacts run={run} cut={found.cut.value} unsaved={cut !== null} />}
    />
  );
}

export default function Optics({ run }: { run: Run }) {
  return run.kind === "apply" ? <PlainClustering run={run} /> : <Ordered run={run} />;
}
