// Runs one query with `cpss run`, and words its answer in a line.

import { execFile } from "node:child_process";

/** An entry of `queries` in the output of `cpss run --json`. */
interface Answer {
  kind: "probability" | "threshold" | "expected" | "verify";
  status: "answered" | "undecided" | "partial";
  verdict?: boolean | null;
  estimate?: number | null;
  interval?: [number, number] | null;
  approximate?: boolean;
  runs?: number;
  undecided?: number;
  states?: number;
  reason?: string;
}

interface Report {
  seed: number;
  confidence: number;
  queries: Answer[];
}

/** Rejects with what `cpss` reported if there is no answer. */
export function answerQuery(program: string, file: string, query: string, signal?: AbortSignal): Promise<string> {
  const args = ["run", file, "--query", query, "--json", "--message-format", "short"];
  return new Promise((resolve, reject) => {
    execFile(program, args, { signal, maxBuffer: Infinity }, (error, stdout, stderr) => {
      // The exit status does not tell: it is 1 for a verdict that is false.
      try {
        resolve(describe(JSON.parse(stdout) as Report));
      } catch {
        reject(new Error(withoutWarnings(stderr) || (error?.message ?? `${program} printed no answer`)));
      }
    });
  });
}

function withoutWarnings(messages: string): string {
  return messages.replace(/^.*\bwarning\[W\d+\]: .*\n?/gm, "").trim();
}

function describe({ queries: [answer], confidence, seed }: Report): string {
  if (answer?.runs === undefined) {
    const states = answer?.states?.toLocaleString("en");
    return states === undefined ? `undecided: ${answer?.reason ?? "no answer"}` : `${String(answer?.verdict)} · ${states} state${states === "1" ? "" : "s"}`;
  }
  const runs = `${answer.runs.toLocaleString("en")} ${answer.runs === 1 ? "run" : "runs"}`;
  const undecided = answer.undecided ? `, ${answer.undecided.toLocaleString("en")} undecided` : "";
  const partial = answer.status === "partial" ? ", partial" : "";
  return `${valueOf(answer)} · ${rounded(100 * confidence)}% confidence, ${runs}${undecided}, seed ${seed}${partial}`;
}

function valueOf({ kind, verdict, estimate, interval, approximate }: Answer): string {
  if (kind === "threshold") {
    return String(verdict ?? "undecided");
  }
  const value = typeof estimate === "number" ? rounded(estimate) : "undecided";
  return interval ? `${value} [${interval.map(rounded).join(", ")}]${approximate ? " (approximate)" : ""}` : value;
}

/** Four digits, or all those before the point. */
function rounded(value: number): string {
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}
