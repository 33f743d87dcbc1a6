import type { Plain } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { intersect, isEmpty } from './bounds';
import { IS_UUID, type Values } from './column-types';
import { attempt } from './findings';
import { NARROWINGS } from './narrowings';
import { callText, type Requirement } from './requirement';
import { DIRECT, type Conversion } from './transformer';

function tested(values: Values, requirement: Requirement, conversion: Conversion): Values | undefined {
  const { name, args, passes, each } = requirement;
  const { domain } = values;
  if (!passes) return undefined;
  const accepts = (plain: Plain): boolean =>
    attempt(() => {
      const property = conversion.toProperty(plain, domain);
      if (each && Array.isArray(property)) return property.every(passes);
      // Drivers differ in which numbers they give as text, whatever the entity declares.
      const isNumeric =
        domain.kind === 'number' && (typeof property === 'string' || typeof property === 'number');
      if (!isNumeric) return passes(property);
      const spellings = [Number(property), String(property)];
      // A forbidden number is forbidden in both spellings.
      return /^(isNotIn|notEquals)$/.test(name) ? spellings.every(passes) : spellings.some(passes);
    }) ?? false;
  const rule = { name: `${each ? 'each ' : ''}${callText(name, args)}`, accepts };
  const isUuid = name === IS_UUID.name && !each && domain.kind === 'string' && conversion.likeness === 'same';
  if (!isUuid) return { ...values, rules: [...(values.rules ?? []), rule] };
  const rules = [
    ...(values.rules ?? []).filter((other) => other !== IS_UUID),
    { ...rule, accepts: (plain: Plain) => IS_UUID.accepts(plain) && accepts(plain) },
  ];
  return { ...values, domain: intersect({ ...domain, minLength: 36, maxLength: 36 }, domain), rules };
}

/** The values that also meet the requirement. Undefined if it does not suit their type. */
export function narrow(values: Values, requirement: Requirement, conversion: Conversion): Values | undefined {
  const { domain } = values;
  if (requirement.each && domain.kind === 'opaque') {
    if (!domain.element) return tested(values, requirement, conversion);
    const element = narrow(domain.element, { ...requirement, each: false }, DIRECT);
    return (
      element && { ...values, domain: { ...domain, element: { ...domain.element, ...settle(element) } } }
    );
  }
  const single = { ...requirement, each: false };
  const narrowing = Object.hasOwn(NARROWINGS, single.name) ? NARROWINGS[single.name] : undefined;
  const outcome = narrowing ? narrowing(values, single, conversion) : 'test';
  return outcome === 'test' ? tested(values, requirement, conversion) : outcome;
}

/** With a list of values, everything else is folded into that list. */
export function settle({ domain, oneOf, rules }: Values): Values {
  if (!oneOf) return rules?.length ? { domain, rules } : { domain };
  const field = { name: '', nullable: false, domain, rules };
  return { domain, oneOf: oneOf.filter((value) => fieldFault(field, value) === undefined), rules: undefined };
}

export function holdsNothing(values: Values): boolean {
  return isEmpty(values.domain) || settle(values).oneOf?.length === 0;
}
