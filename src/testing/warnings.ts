import { describeProblem, type Problem } from '../model/problem';
import { displayable } from '../terminal/output';

const SHOWN = Symbol.for('typeorm-scenarios.warnings');

/** Jest gives each test file its own modules and globals, but one stream serves them all. */
function shownWarnings(): Set<string> {
  const stream = process.stderr as { [SHOWN]?: Set<string> };
  return (stream[SHOWN] ??= new Set());
}

/** Emits each of these as a process warning, unless this process has done so before. */
export function warnOnce(problems: readonly Problem[]): void {
  const shown = shownWarnings();
  for (const text of problems.map(describeProblem)) {
    if (!shown.has(text)) process.emitWarning(displayable(text), 'ScenariosWarning');
    shown.add(text);
  }
}
