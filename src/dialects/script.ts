import type { QueryRunner } from 'typeorm';

/** Statements, and a setting of the session that holds while they run. */
export interface Script {
  readonly before?: string;
  readonly changes: readonly string[];
  readonly after?: string;
}

/** Does the work under a setting, which is put back whatever happens, since the connection is the user's. */
export async function withSetting(
  runner: QueryRunner,
  { before, after }: Omit<Script, 'changes'>,
  work: () => Promise<void>,
): Promise<void> {
  if (before !== undefined) await runner.query(before);
  try {
    await work();
  } finally {
    if (after !== undefined) await runner.query(after);
  }
}

export function runScript(runner: QueryRunner, script: Script): Promise<void> {
  return withSetting(runner, script, async () => {
    for (const change of script.changes) await runner.query(change);
  });
}
