import type { Field } from '../../model/domain';
import type { Place } from '../../model/problem';
import type { Values } from './column-types';
import type { Findings } from './findings';
import { holdsNothing, narrow, settle } from './narrow';
import type { Requirement } from './requirement';
import type { Conversion } from './transformer';

/** A column or an input, before its decorators have had their say. */
export interface Subject {
  readonly name: string;
  readonly values: Values;
  readonly nullable: boolean;
  readonly conversion: Conversion;
  readonly place?: Place;
}

function describe({ domain, oneOf }: Values): string {
  if (oneOf) return 'its enum';
  if (domain.kind === 'opaque') return `its type (${domain.type})`;
  const length =
    domain.kind === 'string' && domain.maxLength < 65_536 ? ` of up to ${domain.maxLength} characters` : '';
  return `its type (${domain.kind}${length})`;
}

function applyAll({ values, conversion }: Subject, requirements: readonly Requirement[]): Values {
  return requirements.reduce((sofar, each) => narrow(sofar, each, conversion) ?? sofar, values);
}

/** Requirements that contradict each other or the type, none of which could be left out. */
function conflictAmong(subject: Subject, requirements: readonly Requirement[]): readonly Requirement[] {
  return requirements.reduce((needed, each) => {
    const rest = needed.filter((other) => other !== each);
    return holdsNothing(applyAll(subject, rest)) ? rest : needed;
  }, requirements);
}

/** The field in which the subject's type and every requirement hold together. */
export function fieldOf(subject: Subject, requirements: readonly Requirement[], findings: Findings): Field {
  const { name, nullable, place, conversion } = subject;
  for (const requirement of requirements) {
    if (narrow(subject.values, requirement, conversion)) continue;
    const cause = `${requirement.text} does not suit ${describe(subject.values)}`;
    if (requirement.passes) findings.warnings.push({ place, cause: `${cause}, so it is ignored` });
    else
      findings.mistakes.push({
        place,
        cause,
        fix: 'Bound a number by numbers, a date by dates, and text or an array by its length.',
      });
  }

  const values = applyAll(subject, requirements);
  // A property that must be empty still has NULL.
  const onlyNull =
    nullable && values.oneOf?.length === 0 && requirements.some((each) => each.name === 'isEmpty');
  if (onlyNull || !holdsNothing(values)) return { name, nullable, ...settle(values), place };

  const conflict = conflictAmong(subject, requirements);
  const cause = `No value fits ${[describe(subject.values), ...conflict.map(({ text }) => text)].join(' and ')}`;
  if (conflict.some((each) => each.grouped)) {
    findings.warnings.push({ place, cause: `${cause}, so its validators with groups are ignored` });
    return fieldOf(
      subject,
      requirements.filter((each) => !each.grouped),
      findings,
    );
  }
  findings.mistakes.push({ place, cause, fix: 'They must all hold together. Widen or remove one.' });
  return { name, nullable, ...subject.values, place };
}
