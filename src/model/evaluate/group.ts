import { casesByName, type Model } from '../case';
import type { Group } from '../plan';
import { MistypedValue, readState, readValues } from '../state';
import { stateFault } from './integrity';
import { caseFault } from './steps';

/** Why a finished group is wrong for the model at the time `now`, if it is. */
export function groupFault(group: Group, model: Model, now: bigint): string | undefined {
  const setting = { now, dialect: model.dialect };
  try {
    const state = readState(group.rows, model.schema, now);
    for (const { name, inputs } of group.cases) {
      const each = casesByName(model).get(name);
      if (!each) return `there is no case ${name}`;
      const fault =
        each.unsupported?.cause ?? caseFault(each, state, readValues(inputs, each.inputs, now), setting);
      if (fault !== undefined) return `${name}: ${fault}`;
    }
    return stateFault(model.schema, state, setting);
  } catch (error) {
    if (error instanceof MistypedValue) return error.message;
    throw error;
  }
}
