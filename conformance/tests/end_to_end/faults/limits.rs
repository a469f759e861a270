//! The faults of `limits`: a limit that does not hold when it is used.

use super::{ACCEPTED, Driver, NOTHING, Round, Row, WRONG};

const TOLERATED: &str = "warning claim SUCCESS";
const IGNORED: &str = "claim NOTHING_WRITTEN*";
const MISALIGNED: &str = "claim MISALIGNED";

pub(super) fn rounds() -> Vec<Round> {
    let polite = POLITE.iter().map(|rows| Round::of(Driver::Pocl, rows));
    let others = [Round::of(Driver::PoclAlone, EXCLUSIVE), Round::of(Driver::Simulator, ALIGNMENT)];
    polite.chain(others).collect()
}

#[rustfmt::skip]
const POLITE: &[&[Row]] = &[
    // Launches of the wrong shape.
    &[
        ("LAUNCH if=KERNEL~ids if=workDim==2 pLocalWorkSize[1]:=1", &[("work_items_know_their_ids", WRONG)]),
        ("LAUNCH if=KERNEL~count_up if=pGlobalWorkSize[2]>65535 pGlobalWorkSize[2]:=pGlobalWorkSize[2]%65536",
         &[("most_work_groups_run", WRONG), ("work_groups_past_65535_run", WRONG)]),
        ("LAUNCH if=KERNEL~count_up if=pGlobalWorkSize[0]==4099 pGlobalWorkSize[0]:=4096", &[("any_global_size_runs", WRONG)]),
        ("LAUNCH if=KERNEL~count_through_group if=pLocalWorkSize[0]>64 pLocalWorkSize[0]:=pLocalWorkSize[0]/2",
         &[("largest_work_group_computes", NOTHING), ("longest_work_groups_compute", NOTHING)]),
        ("MAX_WORK_ITEM_DIMENSIONS set=4", &[("most_dimensions_launch", "claim INVALID_WORK_DIMENSION")]),
        // Arguments that do not arrive.
        ("LAUNCH if=KERNEL~argument_bytes pArgs[1].value.value:=copy(pArgs[1].value.value,1016) pArgs[1].value.value[1015]:=0",
         &[("largest_arguments_arrive", WRONG)]),
        ("LAUNCH if=KERNEL~arguments_ pArgs[numArgs-1].value.value:=pArgs[1].value.value",
         &[("most_arguments_arrive", WRONG), ("most_constant_arguments_arrive", WRONG)]),
        ("LAUNCH if=KERNEL~copy_constant if=pArgs[2].value.value[2] skip", &[("largest_constant_buffer_is_read", NOTHING)]),
        ("LAUNCH if=KERNEL~three_locals skip", &[("local_arguments_do_not_overlap", NOTHING)]),
        ("KERNEL_GROUP_INFO_LOCAL_MEM_SIZE zero", &[("kernel_counts_its_local_arguments", "warning claim 0")]),
        // Images that lose the last pixel of a long side, or are taken for one another.
        ("LAUNCH if=KERNEL~copy_image1d if=pGlobalWorkSize[0]>2 pGlobalWorkSize[0]:=pGlobalWorkSize[0]-1",
         &[("longest_1d_image_works", WRONG), ("longest_1d_image_arrays_work", WRONG)]),
        ("LAUNCH if=KERNEL~copy_image2d if=pGlobalWorkSize[1]>2 pGlobalWorkSize[1]:=pGlobalWorkSize[1]-1",
         &[("longest_2d_images_work", WRONG), ("longest_2d_image_arrays_work", WRONG)]),
        ("LAUNCH if=KERNEL~copy_image3d if=pGlobalWorkSize[2]>2 pGlobalWorkSize[2]:=pGlobalWorkSize[2]-1", &[("longest_3d_images_work", WRONG)]),
        ("LAUNCH if=KERNEL~_images_ pArgs[numArgs-1].value.pointer:=pArgs[numArgs-2].value.pointer",
         &[("most_images_are_read", WRONG), ("most_images_are_written", WRONG)]),
        ("LAUNCH if=KERNEL~samplers_ pArgs[numArgs-1].value.pointer:=pArgs[numArgs-2].value.pointer", &[("most_samplers_work", WRONG)]),
    ],
    &[
        ("LAUNCH if=KERNEL~ids if=pGlobalWorkOffset[1] pGlobalWorkOffset[1]:=pGlobalWorkOffset[1]%65536", &[("global_offsets_move_the_ids", WRONG)]),
        // 224 is OpControlBarrier.
        ("urProgramCreateWithIL patch=224", &[("largest_work_group_computes", WRONG), ("all_local_memory_works", WRONG)]),
        ("MEM_BASE_ADDR_ALIGN set=0x800000", &[("buffers_have_the_base_alignment", "warning claim WRONG_DATA")]),
        ("urMemBufferPartition pRegion.origin:=0", &[("sub_buffer_at_base_alignment_works", WRONG)]),
        // Allocations whose far end is not there.
        ("urEnqueueMemBuffer* if=offset>0x8000000 offset:=0", &[("largest_buffer_works", WRONG)]),
        ("urUSM*Alloc then $start:=ppMem[0] $size:=size
          urEnqueueUSMMemcpy if=pDst-$start>0x8000000 if=pDst-$start<$size skip",
         &[("largest_device_usm_works", WRONG), ("largest_host_usm_works", WRONG), ("largest_shared_usm_works", WRONG)]),
    ],
    &[
        ("LAUNCH skip", &[("kernel_result_comes_back", NOTHING)]),
    ],
];

#[rustfmt::skip]
const EXCLUSIVE: &[Row] = &[
    // A launch past a limit succeeds, and computes nothing.
    ("LOCAL_MEM_SIZE set=65536; LAUNCH each=numArgs if=pArgs[i].type==LOCAL if=pArgs[i].size>65536 skip",
     &[("too_much_local_memory_is_refused", IGNORED)]),
    ("MAX_WORK_GROUP_SIZE set=64; LAUNCH if=KERNEL~count_up if=pLocalWorkSize[0]>64 skip", &[("too_large_a_work_group_is_refused", IGNORED)]),
    ("MAX_WORK_GROUPS_3D set=100,100,100; LAUNCH if=KERNEL~count_up if=pGlobalWorkSize[1]==101 skip", &[("most_work_groups_run", IGNORED)]),
    ("LAUNCH if=KERNEL~argument_bytes_2048 skip", &[("too_large_arguments_are_refused", IGNORED)]),
    // What is past a limit works. Only for device USM does UR require the refusal.
    ("MAX_WORK_ITEM_DIMENSIONS set=2", &[("most_dimensions_launch", TOLERATED)]),
    ("IMAGE3D_MAX_DEPTH halve", &[("too_long_an_image_is_refused", TOLERATED)]),
    ("MEM_BASE_ADDR_ALIGN double", &[("misaligned_sub_buffer_is_refused", TOLERATED)]),
    ("MAX_MEM_ALLOC_SIZE set=0x8000000", &[("too_large_a_buffer_is_refused", TOLERATED), ("too_much_device_usm_is_refused", ACCEPTED)]),
    // Only the remainder past 2^32 runs. The launches that gauge the device's speed take no time.
    ("LAUNCH if=KERNEL~count_runs if=pGlobalWorkSize[0]*pGlobalWorkSize[1]<0x100000000 skip
      LAUNCH if=KERNEL~count_runs if=workDim==1 pGlobalWorkSize[0]:=pGlobalWorkSize[0]%0x100000000
      LAUNCH if=KERNEL~count_runs if=workDim==2 pGlobalWorkSize[1]:=pGlobalWorkSize[1]%256",
     &[("row_past_2_32_items_runs", WRONG), ("grid_past_2_32_items_runs", WRONG)]),
];

/// Level Zero honours every alignment that it accepts, and that shows without running anything.
#[rustfmt::skip]
const ALIGNMENT: &[Row] = &[
    ("urUSM*Alloc if=pUSMDesc.align>65536 pUSMDesc.align:=0",
     &[("host_usm_is_aligned", MISALIGNED), ("device_usm_is_aligned", MISALIGNED), ("shared_usm_is_aligned", MISALIGNED)]),
];
