import type { Case, Model } from '../model/case';
import { fingerprintOf, isWrittenAsStored, meansAsStored } from './fingerprint';
import type { StoredPlan } from './plan-format';

// The first release misread some rules and some inputs, so a case that it called infeasible may not be. Most still
// are, and their plans are right. Only the solver can tell which.

/** What the solver said of a case, since each test asks again. */
const isInfeasible = new WeakMap<Case, boolean>();

/** The infeasible cases that nobody has changed, but that the first release may have proved from a misreading. */
function doubtfulCases({ plan, fingerprint }: StoredPlan, model: Model): Case[] {
  if (fingerprint.dialect !== model.dialect?.name) return [];
  const names = new Set(
    plan.unsolved.filter(({ reason }) => reason === 'infeasible').map(({ name }) => name),
  );
  const isStoredAs = (each: Case, reason?: 'infeasible'): boolean =>
    isWrittenAsStored(each, fingerprint) && meansAsStored(each, fingerprint, model, reason);
  return model.cases.filter((each) => {
    if (!names.has(each.name) || isStoredAs(each, 'infeasible')) return false;
    const { inputs, steps } = each.asFirstRead?.() ?? each;
    return isStoredAs(each) || isStoredAs({ ...each, inputs, steps });
  });
}

/** The stored plan, with today's digests for each doubtful case that the solver proves infeasible again. */
export async function withProofsRenewed(stored: StoredPlan, model: Model): Promise<StoredPlan> {
  const doubtful = doubtfulCases(stored, model);
  const cases = doubtful.filter((each) => !isInfeasible.has(each));
  if (cases.length > 0) {
    const { solve } = require('../solve/solve') as typeof import('../solve/solve');
    const { unsolved } = await solve({ ...model, cases }, { strategy: 'per-case' });
    const reasons = new Map(unsolved.map(({ name, reason }) => [name, reason]));
    for (const each of cases) isInfeasible.set(each, reasons.get(each.name) === 'infeasible');
  }
  const proved = doubtful.filter((each) => isInfeasible.get(each));
  if (proved.length === 0) return stored;
  const { fingerprint, plan } = stored;
  const renewed = fingerprintOf({ ...model, cases: proved }, plan);
  return {
    ...stored,
    fingerprint: {
      ...fingerprint,
      cases: new Map([...fingerprint.cases, ...renewed.cases]),
      unsolved: new Map([...fingerprint.unsolved, ...renewed.unsolved]),
    },
  };
}
