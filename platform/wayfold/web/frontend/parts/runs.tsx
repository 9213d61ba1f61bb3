/** Going to a run, and stopping one, wherever it appears. */
import { leaveFor } from "../address";
import { path, post, type Run } from "../api/requests";
import { Action } from "./Action";

export const RunLink = ({ name }: { name: string }) => <a href={path`/runs/${name}`}>{name}</a>;

/** Send a request that makes a run, and go to that run. */
export const postAndOpen = async (url: string, body?: unknown) =>
  leaveFor(path`/runs/${(await post<Run>(url, body)).name}`);

/** `of` is the route of a run or a job. */
export const Cancel = (props: { of: string; name: string; onDone: () => void }) => (
  <Action aria-label={`Cancel ${props.name}`} does={() => post(`${props.of}/cancel`).then(props.onDone)}>
    Cancel
  </Action>
);
