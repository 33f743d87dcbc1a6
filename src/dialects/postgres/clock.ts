import type { Clock } from '../clock';

export const clock: Clock = {
  lag: 'EXTRACT(EPOCH FROM clock_timestamp() - now())',
  driverOffset: () => undefined,
  followsFakeTimers: () => false,
};
