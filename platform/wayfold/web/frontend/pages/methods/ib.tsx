/** An Information Bottleneck run. */
import type { Run } from "../../api/requests";
import { PlainClustering } from "../run/Clustering";
import { Workbench } from "../run/Workbench";

export default function IB({ run }: { run: Run }) {
  return run.kind === "apply" ? <PlainClustering run={run} /> : <Workbench run={run} branches />;
}
