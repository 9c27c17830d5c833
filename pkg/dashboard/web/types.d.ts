// The JSON between the plugin and the page. Only the keys that the page reads are here.

/** What `explain -o json` prints. */
interface Explanation {
  namespace: string;
  name: string;
  state: "stalled" | "failed" | "paused" | "deleting" | "progressing" | "complete";
  forSeconds: number | null;
  release: { cause: string | null };
  managedBy: { kind: string; name: string | null; evidence: string | null };
  settings: { key: string; value: string; source: string }[];
  plan: Step[];
  canary: Canary | null;
  earlierCanary: number | null;
  accepts: Command[];
  checks: { step: number; measuredAt: string; results: Check[] } | null;
  traffic: Traffic | null;
  configChanges: { configMap: string; added: string[]; changed: string[]; removed: string[] }[];
  group: { name: string; abortedWith: string | null } | null;
  stall: Cause | null;
  lastFailure: Cause | null;
  pod: { name: string; terminationMessage: string | null; warnings: Cause[] } | null;
  commands: { purpose: string; command: string }[];
  next: { action: string; reason: string }[];
  waitingFor: string | null;
  warnings: string[];
  observed: boolean;
  restored: boolean;
  namespaceRead: boolean;
  replicas: { desired: number; updated: number; available: number };
  revisions: Revision[];
}

type Command = "promote" | "promote --full" | "abort" | "retry";

interface Cause {
  reason: string;
  message: string;
}

interface Step {
  size: string;
  pods: number;
  hold: string;
  requestsPercent: number | null;
}

interface Canary {
  state:
    | "Advancing"
    | "Baking"
    | "AwaitingPromotion"
    | "AwaitingEvidence"
    | "AwaitingGroup"
    | "Testing"
    | "Aborted";
  finishing: boolean;
  awaitsStart: boolean;
  revision: number;
  stableRevision: string | null;
  step: number;
  steps: number;
  attempt: number;
  available: number;
  heldSeconds: number;
  clockRuns: boolean;
  holdLeftSeconds: number | null;
  message: string | null;
  job: string | null;
  awaitedTest: string | null;
}

interface Check {
  limit: string;
  bound: number | null;
  kind: "ratio" | "value";
  standing: string;
  message: string;
  canary: { result: number | null; text: string };
  stable: { result: number | null; text: string };
}

interface Traffic {
  route: string;
  requestsPercent: number;
  byPodsPercent: number;
  accepted: boolean;
  testers: string | null;
  bypasses: string[];
}

interface Revision {
  revision: string;
  replicaSet: string;
  size: number;
  available: number;
  images: string[];
  current: boolean;
  lastGood: boolean;
}

/** One of the `revisions` that `history -o json` prints. */
interface PastRelease {
  revision: number;
  images: string[];
  started: string | null;
  outcome: string;
  events: {
    kind: string;
    time: string | null;
    step: number | null;
    command: string | null;
    user: string | null;
    cause: string | null;
  }[];
}

/** GET /api/settings */
interface Settings {
  cluster: string;
  namespace: string;
  selector: string;
  narrowing: string;
  readOnly: boolean;
}

/** GET /api/changes. With `whole`, the items replace all that the page has. */
interface Changes {
  status: {
    latest: number;
    whole: boolean;
    filled: boolean;
    trouble: string;
    troubleMs: number;
    gone: string[];
  };
  items: { ageMs: number; explanation: Explanation }[];
}

/** GET /api/release. The other members of its group are explained without their pods. */
interface Release {
  explanation: Explanation;
  history: { revisions: PastRelease[] };
  peers: { items: Explanation[] };
  whyNoCommands: string;
}

/** The body of POST /api/command. */
interface Order {
  command: Command;
  name: string;
  revision: number;
  seen: {
    name: string;
    replicaSet: string;
    revision: number;
    attempt: number;
    step: number;
    steps: number;
  }[];
}

/** Its answer. */
interface Receipt {
  effects: string[];
  warnings: string[];
}

/** An explanation, and the time by `Date.now()` at which it was made. */
interface Item {
  explanation: Explanation;
  at: number;
}
