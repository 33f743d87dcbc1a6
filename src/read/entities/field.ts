import type { ValueGenerator } from '../../../decorators/properties';
import type { Field } from '../../model/domain';
import type { Place } from '../../model/problem';
import type { Column } from '../../model/schema';
import type { Values } from './column-types';
import { isFillable } from './fillable';
import type { Findings } from './findings';
import { holdsNothing, narrow, settle } from './narrow';
import { isValidator, type Requirement } from './requirement';
import type { Conversion } from './transformer';

/** A column or an input, before its decorators have had their say. */
export interface Subject {
  readonly name: string;
  /** Absent for an input. */
  readonly table?: string;
  readonly values: Values;
  readonly nullable: boolean;
  /** Nothing but its validators forbids NULL. */
  readonly requiredByValidators?: boolean;
  readonly conversion: Conversion;
  readonly generate?: ValueGenerator;
  readonly transformed?: Column['transformed'];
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

/** The requirements that suit the subject's type. */
function suited(subject: Subject, requirements: readonly Requirement[], findings: Findings): Requirement[] {
  const { values, conversion, place } = subject;
  return requirements.filter((requirement) => {
    if (narrow(values, requirement, conversion)) return true;
    const cause = `${requirement.text} does not suit ${describe(values)}`;
    const fix = 'Bound a number by numbers, a date by dates, and text or an array by its length.';
    if (isValidator(requirement)) findings.warnings.push({ place, cause: `${cause}, so it is ignored` });
    else findings.mistakes.push({ place, cause, fix });
    return false;
  });
}

/** Requirements that contradict each other or the type, none of which could be left out. */
function conflictAmong(subject: Subject, requirements: readonly Requirement[]): readonly Requirement[] {
  return requirements.reduce((needed, each) => {
    const rest = needed.filter((other) => other !== each);
    return holdsNothing(applyAll(subject, rest)) ? rest : needed;
  }, requirements);
}

/** Whether the requirement becomes a rule that can only be tested, and not a range or a list. */
function isTested({ values, conversion }: Subject, requirement: Requirement): boolean {
  const { domain, rules } = narrow(values, requirement, conversion) ?? values;
  return rules !== values.rules || (domain.kind === 'opaque' && Boolean(domain.element?.rules));
}

/** The requirements without the validators that contradict others. A contradiction with no validator is a mistake. */
function consistent(subject: Subject, requirements: Requirement[], findings: Findings): Requirement[] {
  const { nullable, place } = subject;
  const values = applyAll(subject, requirements);
  // A property that must be empty still has NULL.
  const onlyNull =
    nullable && values.oneOf?.length === 0 && requirements.some((each) => each.name === 'isEmpty');
  if (onlyNull || !holdsNothing(values)) return requirements;

  const conflict = conflictAmong(subject, requirements);
  const cause = `No value fits ${[describe(subject.values), ...conflict.map(({ text }) => text)].join(' and ')}`;
  const without = (ignored: readonly Requirement[], which: string): Requirement[] => {
    findings.warnings.push({ place, cause: `${cause}, so ${which} ignored` });
    const rest = requirements.filter((each) => !ignored.includes(each));
    return consistent(subject, rest, findings);
  };
  const grouped = requirements.filter((each) => each.grouped);
  if (conflict.some((each) => each.grouped)) return without(grouped, 'its validators with groups are');
  const validators = conflict.filter(isValidator);
  const tested = validators.filter((each) => isTested(subject, each));
  const ignored = tested.length > 0 ? tested : validators;
  if (ignored.length > 0)
    return without(ignored, `${ignored.map(({ text }) => text).join(' and ')} ${ignored[1] ? 'are' : 'is'}`);
  findings.mistakes.push({ place, cause, fix: 'They must all hold together. Widen or remove one.' });
  return [];
}

/** A validator that passes everything. Its rule keeps its name, which the fingerprints of stored plans include. */
function waived(requirement: Requirement): Requirement {
  return { ...requirement, passes: () => true, rejectsNull: false };
}

/** The requirements, with each tested validator waived if no value can be found that passes it and those before it. */
function satisfiable(subject: Subject, requirements: Requirement[], findings: Findings): Requirement[] {
  const tested = requirements.filter((each) => isValidator(each) && isTested(subject, each));
  const keeping = (kept: readonly Requirement[]): Requirement[] =>
    requirements.map((each) => (tested.includes(each) && !kept.includes(each) ? waived(each) : each));
  const isMet = (kept: readonly Requirement[]): boolean =>
    isFillable(subject, settle(applyAll(subject, keeping(kept))));
  if (tested.length === 0 || isMet(tested) || !isMet([])) return requirements;

  const kept = tested.reduce((sofar: Requirement[], each) => {
    if (tested.length > 1 && isMet([...sofar, each])) return [...sofar, each];
    const { text, alwaysThrows } = each;
    const cause =
      alwaysThrows === undefined
        ? `No value was found that fits ${describe(subject.values)} and passes ${[...sofar, each].map((one) => one.text).join(' and ')}, so ${text} is ignored`
        : `${text} throws on every value (${alwaysThrows}), so it is ignored`;
    const fix =
      subject.table === undefined || alwaysThrows !== undefined
        ? `To silence this, turn it off under \`validators\` in the config.`
        : 'Give the column a generator whose values pass it, or turn it off under `validators` in the config.';
    findings.warnings.push({ place: subject.place, cause, fix });
    return sofar;
  }, []);
  return keeping(kept);
}

/**
 * The field in which the subject's type and the requirements hold together. A validator is no rule of the
 * database, so one that would leave the field with no value is ignored, with a warning.
 */
export function fieldOf(subject: Subject, requirements: readonly Requirement[], findings: Findings): Field {
  const { name, place, requiredByValidators = false } = subject;
  const possible = consistent(subject, suited(subject, requirements, findings), findings);
  const applied = satisfiable(subject, possible, findings);
  const rejectNull = (some: readonly Requirement[]): boolean => some.some((each) => each.rejectsNull);
  const nullable =
    subject.nullable || (requiredByValidators && rejectNull(requirements) && !rejectNull(applied));
  return { name, nullable, ...settle(applyAll(subject, applied)), place };
}
