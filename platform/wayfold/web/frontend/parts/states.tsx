/** Empty, loading, failed and unfinished states. */
import type { ComponentChildren } from "preact";
import { percent } from "../format";

/** The server's words, with what they put between backticks as code. */
export const Message = ({ text }: { text: string }) => (
  <>{text.split("`").map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>
);

export function Problem({ error }: { error?: string | false | null }) {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      <Message text={error} />
    </p>
  );
}

/** Stands where content would, and says why there is none. */
export const Empty = (props: { class?: string; children: ComponentChildren }) => (
  <div class={`awaiting ${props.class ?? ""}`}>
    <div>{props.children}</div>
  </div>
);

/** Stands in for content until it has come, or says why it will not. */
export function Awaiting(props: { for: { error?: string }[]; class?: string }) {
  const error = props.for.find((one) => one.error)?.error;
  return (
    <Empty class={props.class}>{error ? <Problem error={error} /> : <p role="status">Loading…</p>}</Empty>
  );
}

export interface Work {
  state: string;
  stage: string | null;
  progress: number | null;
  error: string | null;
}

export function State({ work }: { work: Work }) {
  if (work.state !== "running") {
    return (
      <span class={`state ${work.state}`} title={work.error ?? undefined}>
        {work.state}
      </span>
    );
  }
  return (
    <span class="state running">
      <progress aria-label="Progress" {...(work.progress !== null && { value: work.progress })} />
      {work.stage} {work.progress !== null && percent(work.progress, 0)}
    </span>
  );
}
