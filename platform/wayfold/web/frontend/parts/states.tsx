/** Loading, failed and unfinished states. */
import { percent } from "../format";

export function Problem({ error }: { error?: string | null }) {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      {error.split("`").map((part, i) => (i % 2 ? <code>{part}</code> : part))}
    </p>
  );
}

/** Stands in for content until it has come, or says why it will not. */
export function Awaiting(props: { for: { error?: string }[]; class?: string }) {
  const error = props.for.find((one) => one.error)?.error;
  return (
    <div class={`awaiting ${props.class ?? ""}`}>
      {error ? <Problem error={error} /> : <p role="status">Loading…</p>}
    </div>
  );
}

interface Work {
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
      {work.progress === null ? (
        <progress aria-label="Progress" />
      ) : (
        <progress aria-label="Progress" value={work.progress} />
      )}
      {work.stage} {work.progress !== null && percent(work.progress, 0)}
    </span>
  );
}
