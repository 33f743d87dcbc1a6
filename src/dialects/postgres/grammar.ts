import type { Grammar } from '../grammar';

export const grammar: Grammar = {};
