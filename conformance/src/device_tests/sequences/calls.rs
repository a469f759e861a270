//! A command as a call of UR, less its queue and its events.

use super::{Allocation, Run};
use crate::device_tests::toolkit::*;
use ur_conform_adapters::member;
use ur_conform_expectations::commands::{Making, Operation, Place, Storage};

/// `call` as one of `function`, which appends the same command to a command buffer.
pub(super) fn appended(mut call: Call, function: &'static str) -> Call {
    let names = [
        (member!(Member::hBufferSrc), member!(Member::hSrcMem)),
        (member!(Member::hBufferDst), member!(Member::hDstMem)),
        (member!(Member::bufferOrigin), member!(Member::bufferOffset)),
        (member!(Member::hostOrigin), member!(Member::hostOffset)),
        (member!(Member::pMem), member!(Member::pMemory)),
    ];
    call.arguments.retain(|(name, _)| !name.starts_with("blocking"));
    for (name, _) in &mut call.arguments {
        *name =
            names.iter().find(|(own, _)| own == name).map_or(name.clone(), |pair| pair.1.into());
    }
    Call { function: function.into(), ..call }
}

impl Run<'_> {
    /// The object that `place` is in, or the start of that allocation.
    pub(super) fn handle(&self, place: Option<Place>) -> Handle {
        place.map_or(Handle::NULL, |place| self.memories[place.memory].handle)
    }

    /// The first byte that a command names at `place`, which is not in an image.
    pub(super) fn location(&self, place: Place) -> Location {
        let Allocation { handle, .. } = self.memories[place.memory];
        match self.sequence.memories[place.memory].storage {
            Storage::Host | Storage::Usm(_) => Location::Address(handle).plus(place.origin[0]),
            _ => Location::Buffer(handle, place.origin[0]),
        }
    }

    pub(super) fn arguments(&self, index: usize) -> Call {
        let command = &self.sequence.commands[index];
        let (source, target) = (self.handle(command.from), self.handle(command.to));
        let [from, to] = [command.from, command.to].map(Option::unwrap_or_default);
        let (src, dst) = (Handle(source.0 + from.origin[0]), Handle(target.0 + to.origin[0]));
        let [[src_row, src_slice], [dst_row, dst_slice]] =
            [from, to].map(|at| at.pitches(command.region));
        let pixels = command.places().map(|at| self.sequence.memories[at.memory].storage.pixel());
        let pixel = pixels.max().unwrap_or(1);
        let [src_origin, dst_origin] =
            [from.origin, to.origin].map(|[x, y, z]| fields!(x = x / pixel, y, z));
        let ([size, height, depth], blocking, flags) =
            (command.region, command.blocking, command.flags);
        let region = fields!(width = size / pixel, height, depth);
        let pattern = self.data(index, command.pattern).bytes();
        if self.sequence.function(index) == "urBindlessImagesImageCopyExp" {
            let side = |place: Place| match self.sequence.memories[place.memory].making {
                Making::Bindless => (self.whole(place.memory), place.origin, None),
                _ => (self.location(place), [0; 3], Some(place.strides(command.region))),
            };
            return self.bindless_copy(side(from), side(to), command.region);
        }
        match command.operation {
            Operation::Read => self.location(from).read_call(dst, size, blocking),
            Operation::Write | Operation::UsmCopy => {
                self.location(to).write_call(src, size, blocking)
            }
            Operation::Fill | Operation::UsmFill => {
                self.location(to).fill_call(size).with_pattern(&pattern)
            }
            Operation::Copy => call!(urEnqueueMemBufferCopy {
                hBufferSrc: source,
                hBufferDst: target,
                srcOffset: from.origin[0],
                dstOffset: to.origin[0],
                size
            }),
            Operation::ReadRect => call!(urEnqueueMemBufferReadRect {
                hBuffer: source,
                bufferOrigin: src_origin,
                bufferRowPitch: src_row,
                bufferSlicePitch: src_slice,
                pDst: target,
                hostOrigin: dst_origin,
                hostRowPitch: dst_row,
                hostSlicePitch: dst_slice,
                region,
                blockingRead: blocking,
            }),
            Operation::WriteRect => call!(urEnqueueMemBufferWriteRect {
                pSrc: source,
                hostOrigin: src_origin,
                hostRowPitch: src_row,
                hostSlicePitch: src_slice,
                hBuffer: target,
                bufferOrigin: dst_origin,
                bufferRowPitch: dst_row,
                bufferSlicePitch: dst_slice,
                region,
                blockingWrite: blocking,
            }),
            Operation::CopyRect => call!(urEnqueueMemBufferCopyRect {
                hBufferSrc: source,
                srcOrigin: src_origin,
                srcRowPitch: src_row,
                srcSlicePitch: src_slice,
                hBufferDst: target,
                dstOrigin: dst_origin,
                dstRowPitch: dst_row,
                dstSlicePitch: dst_slice,
                region,
            }),
            Operation::Map => call!(urEnqueueMemBufferMap {
                hBuffer: target,
                blockingMap: blocking,
                mapFlags: flags,
                offset: to.origin[0],
                size,
                ppRetMap: OUT,
            }),
            Operation::Unmap => {
                let pointer = self.sequence.map_of(index).map(|map| self.mappings[&map]);
                call!(urEnqueueMemUnmap { hMem: target, pMappedPtr: pointer })
            }
            Operation::ImageRead => call!(urEnqueueMemImageRead {
                hImage: source,
                origin: src_origin,
                pDst: dst,
                rowPitch: dst_row,
                slicePitch: dst_slice,
                region,
                blockingRead: blocking,
            }),
            Operation::ImageWrite => call!(urEnqueueMemImageWrite {
                hImage: target,
                origin: dst_origin,
                pSrc: src,
                rowPitch: src_row,
                slicePitch: src_slice,
                region,
                blockingWrite: blocking,
            }),
            Operation::ImageCopy => call!(urEnqueueMemImageCopy {
                hImageSrc: source,
                srcOrigin: src_origin,
                hImageDst: target,
                dstOrigin: dst_origin,
                region,
            }),
            Operation::UsmFill2d => {
                call!(urEnqueueUSMFill2D { pMem: dst, pitch: dst_row, width: size, height })
                    .with_pattern(&pattern)
            }
            Operation::UsmCopy2d => call!(urEnqueueUSMMemcpy2D {
                blocking,
                pDst: dst,
                dstPitch: dst_row,
                pSrc: src,
                srcPitch: src_row,
                width: size,
                height,
            }),
            Operation::Prefetch => {
                // Before the flags had a direction, there was only the first.
                let known = self.trial.session.table.constant("ur_usm_migration_flags_t", flags);
                let flags = known.map_or(USM_MIGRATION_FLAG_DEFAULT, |_| flags);
                call!(urEnqueueUSMPrefetch { pMem: dst, size, flags })
            }
            Operation::Advise => call!(urEnqueueUSMAdvise { pMem: dst, size, advice: flags }),
            Operation::Marker => call!(urEnqueueEventsWait {}),
            Operation::Barrier => call!(urEnqueueEventsWaitWithBarrier {}),
            Operation::BarrierExt => call!(urEnqueueEventsWaitWithBarrierExt {
                pProperties: (flags != 0).then(|| fields!(flags))
            }),
            Operation::Timestamp => call!(urEnqueueTimestampRecordingExp { blocking }),
            Operation::HostTask => {
                call!(urEnqueueHostTaskExp { pfnHostTask: Argument::Counter(1) })
            }
            Operation::NativeCommand => {
                call!(urEnqueueNativeCommandExp { pfnNativeEnqueue: Argument::Counter(2) })
            }
            Operation::EnqueuedAllocate => {
                let (pool, size) = (self.pool_of(to.memory), self.sizes[to.memory]);
                let call = call!(urEnqueueUSMDeviceAllocExp {
                    pPool: pool,
                    size,
                    pProperties: (flags != 0).then(|| fields!()),
                    ppMem: OUT
                });
                Call { function: self.sequence.function(index).into(), ..call }
            }
            Operation::EnqueuedFree => {
                call!(urEnqueueUSMFreeExp { pPool: self.pool_of(to.memory), pMem: target })
            }
            Operation::ContextCopy => call!(urUSMContextMemcpyExp {
                hContext: self.sites[0].context,
                pDst: dst,
                pSrc: src,
                size
            }),
            Operation::DeviceWait => call!(urDeviceWaitExp { hDevice: self.trial.device() }),
            other => unreachable!("{other:?} has a call of its own"),
        }
    }
}
