//! A command as a call of UR, less its queue and its events.

use super::Run;
use ur_conform_adapters::log::{Call, OUT, Struct};
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::Kind;
use ur_conform_expectations::commands::{Mode, Operation, Place};
use ur_conform_expectations::constants::*;

/// What the functions that append to a command buffer call these parameters.
const APPENDED: &[(&str, &str)] = &[
    ("hBufferSrc", "hSrcMem"),
    ("hBufferDst", "hDstMem"),
    ("bufferOrigin", "bufferOffset"),
    ("hostOrigin", "hostOffset"),
    ("pMem", "pMemory"),
];

pub(super) fn offset([x, y, z]: [usize; 3], pixel: usize) -> Struct {
    fields! { x: x / pixel, y, z }
}

pub(super) fn region([width, height, depth]: [usize; 3], pixel: usize) -> Struct {
    fields! { width: width / pixel, height, depth }
}

impl Run<'_> {
    /// The object that `place` is in, or the start of that allocation.
    pub(super) fn handle(&self, place: Option<Place>) -> Handle {
        place.map_or(Handle::NULL, |place| self.memories[place.memory].handle)
    }

    #[rustfmt::skip]
    pub(super) fn arguments(&self, index: usize) -> Call {
        let command = &self.sequence.commands[index];
        let (source, target) = (self.handle(command.from), self.handle(command.to));
        let [from, to] = [command.from, command.to].map(Option::unwrap_or_default);
        let (src, dst) = (Handle(source.0 + from.origin[0]), Handle(target.0 + to.origin[0]));
        let ([src_row, src_slice], [dst_row, dst_slice]) = (from.pitches(command.region), to.pitches(command.region));
        let pixels = command.places().map(|place| self.sequence.memories[place.memory].storage.pixel());
        let pixel = pixels.max().unwrap_or(1);
        let (src_origin, dst_origin) = (offset(from.origin, pixel), offset(to.origin, pixel));
        let (region, [size, height, _]) = (region(command.region, pixel), command.region);
        let (blocking, flags) = (command.blocking, command.flags);
        let filling = |call: Call| call.with("pPattern", &self.data(index, command.pattern).bytes()[..]).with("patternSize", command.pattern);
        let mut call = match command.operation {
            Operation::Read => call!(urEnqueueMemBufferRead { hBuffer: source, blockingRead: blocking, offset: from.origin[0], size, pDst: dst }),
            Operation::Write => call!(urEnqueueMemBufferWrite { hBuffer: target, blockingWrite: blocking, offset: to.origin[0], size, pSrc: src }),
            Operation::Copy => call!(urEnqueueMemBufferCopy { hBufferSrc: source, hBufferDst: target, srcOffset: from.origin[0], dstOffset: to.origin[0], size }),
            Operation::Fill => filling(call!(urEnqueueMemBufferFill { hBuffer: target, offset: to.origin[0], size })),
            Operation::ReadRect => call!(urEnqueueMemBufferReadRect {
                hBuffer: source, bufferOrigin: src_origin, bufferRowPitch: src_row, bufferSlicePitch: src_slice,
                pDst: target, hostOrigin: dst_origin, hostRowPitch: dst_row, hostSlicePitch: dst_slice,
                region, blockingRead: blocking,
            }),
            Operation::WriteRect => call!(urEnqueueMemBufferWriteRect {
                pSrc: source, hostOrigin: src_origin, hostRowPitch: src_row, hostSlicePitch: src_slice,
                hBuffer: target, bufferOrigin: dst_origin, bufferRowPitch: dst_row, bufferSlicePitch: dst_slice,
                region, blockingWrite: blocking,
            }),
            Operation::CopyRect => call!(urEnqueueMemBufferCopyRect {
                hBufferSrc: source, srcOrigin: src_origin, srcRowPitch: src_row, srcSlicePitch: src_slice,
                hBufferDst: target, dstOrigin: dst_origin, dstRowPitch: dst_row, dstSlicePitch: dst_slice,
                region,
            }),
            Operation::Map => call!(urEnqueueMemBufferMap {
                hBuffer: target, blockingMap: blocking, mapFlags: flags, offset: to.origin[0], size, ppRetMap: OUT,
            }),
            Operation::Unmap => {
                let pointer = self.sequence.map_of(index).map(|map| self.mappings[&map]);
                call!(urEnqueueMemUnmap { hMem: target, pMappedPtr: pointer })
            }
            Operation::ImageRead => call!(urEnqueueMemImageRead {
                hImage: source, origin: src_origin, pDst: dst, rowPitch: dst_row, slicePitch: dst_slice,
                region, blockingRead: blocking,
            }),
            Operation::ImageWrite => call!(urEnqueueMemImageWrite {
                hImage: target, origin: dst_origin, pSrc: src, rowPitch: src_row, slicePitch: src_slice,
                region, blockingWrite: blocking,
            }),
            Operation::ImageCopy => call!(urEnqueueMemImageCopy {
                hImageSrc: source, srcOrigin: src_origin, hImageDst: target, dstOrigin: dst_origin, region,
            }),
            Operation::UsmFill => filling(call!(urEnqueueUSMFill { pMem: dst, size })),
            Operation::UsmFill2d => filling(call!(urEnqueueUSMFill2D { pMem: dst, pitch: dst_row, width: size, height })),
            Operation::UsmCopy => call!(urEnqueueUSMMemcpy { blocking, pDst: dst, pSrc: src, size }),
            Operation::UsmCopy2d => call!(urEnqueueUSMMemcpy2D {
                blocking, pDst: dst, dstPitch: dst_row, pSrc: src, srcPitch: src_row, width: size, height,
            }),
            Operation::Prefetch => call!(urEnqueueUSMPrefetch { pMem: dst, size, flags: self.migration(flags) }),
            Operation::Advise => call!(urEnqueueUSMAdvise { pMem: dst, size, advice: flags }),
            Operation::Marker => call!(urEnqueueEventsWait {}),
            Operation::Barrier => call!(urEnqueueEventsWaitWithBarrier {}),
            Operation::BarrierExt => call!(urEnqueueEventsWaitWithBarrierExt { pProperties: (flags != 0).then(|| fields! { flags }) }),
            Operation::Kernel | Operation::Finish | Operation::Wait | Operation::Poll => unreachable!("`give` makes these calls"),
        };
        if let Mode::Recorded(_) = self.sequence.mode {
            call.function = self.sequence.function(index).into();
            call.arguments.retain(|(name, _)| !name.starts_with("blocking"));
            for (name, _) in &mut call.arguments {
                if let Some((_, appended)) = APPENDED.iter().find(|(own, _)| own == name) {
                    *name = (*appended).into();
                }
            }
        }
        call
    }

    /// The flags of a prefetch. Before they had a direction, there was only the first.
    fn migration(&self, flags: u32) -> u32 {
        let is_known = self.constant("ur_usm_migration_flags_t", flags.into()).is_some();
        if is_known { flags } else { USM_MIGRATION_FLAG_DEFAULT }
    }

    /// What this release calls `value` of the enum `ty`.
    pub(super) fn constant(&self, ty: &str, value: u64) -> Option<String> {
        let ty = self.trial.session.table.ty(ty)?;
        let (Kind::Enum(constants) | Kind::Flags(constants)) = &*ty.kind else { return None };
        constants
            .iter()
            .find(|constant| u64::from(constant.value) == value)
            .map(|constant| constant.name.clone())
    }
}
