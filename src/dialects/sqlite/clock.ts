import type { Clock } from '../clock';

export const clock: Clock = {};
