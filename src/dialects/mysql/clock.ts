import type { Clock } from '../clock';

export const clock: Clock = {
  driverOffset(options) {
    // mysql2 takes `local`, `Z`, or an offset such as `+05:30`.
    const { timezone = 'local' } = { ...options, ...options.extra } as { timezone?: string };
    if (timezone === 'local') return undefined;
    const [, sign, hours = 0, minutes = 0] = /^([+ -])(\d\d):?(\d\d)?/.exec(timezone) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  },
  followsFakeTimers: () => false,
};
