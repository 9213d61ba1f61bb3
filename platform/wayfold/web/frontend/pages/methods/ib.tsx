/** An Information Bottleneck run. */
import type { Run } from "../../api/requests";
import { PlainClustering } from "../clusters/Clustering";
import { Workbench } from "../merges/Workbench";

export default function IB({ run }: { run: Run }) {
  return run.kind === "apply" ? <PlainClustering run={run} /> : <Workbench run={run} unit="nats" />;
}
