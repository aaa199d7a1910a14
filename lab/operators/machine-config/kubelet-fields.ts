// The controller's compiled-in picture of a KubeletConfiguration. A key that is not here is dropped in silence.
import { z } from 'zod';

function fields(type: z.ZodType, names: string): Record<string, z.ZodType> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, type.nullish()]));
}

/** Go structs, which omitempty never omits: unset, they are written as 0s. */
export const durations = `cpuManagerReconcilePeriod evictionPressureTransitionPeriod fileCheckFrequency
  httpCheckFrequency imageMinimumGCAge nodeStatusReportFrequency nodeStatusUpdateFrequency runtimeRequestTimeout
  streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`;

/** Go pointers, whose false and 0 survive omitempty. */
export const pointers = {
  ...fields(z.boolean(), 'cgroupsPerQOS cpuCFSQuota enableSystemLogQuery failSwapOn serializeImagePulls'),
  ...fields(
    z.int(),
    `containerLogMaxFiles eventRecordQPS imageGCHighThresholdPercent imageGCLowThresholdPercent kubeAPIQPS
    maxParallelImagePulls nodeStatusMaxImages oomScoreAdj podPidsLimit registryPullQPS`,
  ),
};

export const kubeletFields = z.object({
  ...pointers,
  ...fields(z.string().regex(/^(0|(\d+(\.\d+)?(ns|us|ms|s|m|h))+)$/, 'invalid duration'), durations),
  ...fields(z.boolean(), 'protectKernelDefaults rotateCertificates serverTLSBootstrap'),
  ...fields(
    z.int(),
    'eventBurst evictionMaxPodGracePeriod kubeAPIBurst maxOpenFiles maxPods podsPerCore registryBurst',
  ),
  ...fields(
    z.string(),
    `cgroupDriver cgroupRoot clusterDomain containerLogMaxSize cpuCFSQuotaPeriod cpuManagerPolicy kubeReservedCgroup
    memoryManagerPolicy reservedSystemCPUs shutdownGracePeriod shutdownGracePeriodCriticalPods staticPodPath
    systemCgroups systemReservedCgroup tlsMinVersion topologyManagerPolicy topologyManagerScope`,
  ),
  ...fields(z.array(z.string()), 'allowedUnsafeSysctls clusterDNS enforceNodeAllocatable tlsCipherSuites'),
  ...fields(
    z.record(z.string(), z.string()),
    `cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod kubeReserved
    systemReserved topologyManagerPolicyOptions`,
  ),
  ...fields(z.looseObject({}), 'authentication authorization featureGates logging memorySwap'),
  ...fields(z.array(z.looseObject({})), 'reservedMemory'),
});
