//! What an observer sees.

use crate::common::{Case, Way};
use std::sync::{Arc, Mutex};
use wavelift_engine::{Event, Hooks, Observer, WaveView};
use wavelift_ir::Register;

/// Writes a line for each event, with the first two lanes of what it is about.
#[derive(Default)]
struct Recorder(Vec<String>);

impl Observer for Recorder {
    fn observe(&mut self, wave: &WaveView, event: Event) {
        let words = |register| wave.register(register).unwrap().iter().take(2).collect::<Vec<_>>();
        let what = match event {
            Event::Step => {
                format!(
                    "step s1={:?} v2={:?}",
                    words(Register::Scalar(1)),
                    words(Register::Vector(2))
                )
            }
            Event::Read(register) => format!("read {register} {:?}", words(register)),
            Event::Write(register) => format!("write {register} {:?}", words(register)),
            Event::Access(it) => {
                let (addresses, data) = (&it.addresses[..2], &it.data[..2]);
                format!("{} {:#x} {addresses:?} {data:?}", it.operation, it.mask)
            }
            other => format!("{other:?}"),
        };
        self.0.push(format!("{}.{} {:#x} {what}", wave.block[0], wave.wave, wave.address));
    }
}

const KERNEL: &str = "wave 32
entry:
    step @0x4
    write.s1 7
    step @0x8
    %id = thread_id.x
    %offset = shl %id, 2
    write.v2 %offset
    step @0xc
    %live = launch_mask
    %address = read.v2
    %word = read.s1
    store.shared.4.c0 %address, %live, %word
    wait.c0.0
    fence.block
    barrier after
after:
    step @0x10
    %old = atomic.add.shared.4 4, %live, 1
    %unused = load.shared.4 %address, %live
    end
";

#[test]
fn an_observer_sees_every_instruction_register_and_access() {
    let expected = "\
0.0 0x4 step s1=[0] v2=[0, 0]
0.0 0x4 write s1 [7]
0.0 0x8 step s1=[7] v2=[0, 0]
0.0 0x8 write v2 [0, 4]
0.0 0xc step s1=[7] v2=[0, 4]
0.0 0xc read v2 [0, 4]
0.0 0xc read s1 [7]
0.0 0xc store.shared.4.c0 0xffffffff [0, 4] [7, 7]
0.0 0xc Wait(Counter(0), 0)
0.0 0xc Fence(Block)
0.0 0xc Leave(Barrier)
0.1 0x4 step s1=[0] v2=[0, 0]
0.1 0x4 write s1 [7]
0.1 0x8 step s1=[7] v2=[0, 0]
0.1 0x8 write v2 [128, 132]
0.1 0xc step s1=[7] v2=[128, 132]
0.1 0xc read v2 [128, 132]
0.1 0xc read s1 [7]
0.1 0xc store.shared.4.c0 0x1 [128, 132] [7, 7]
0.1 0xc Wait(Counter(0), 0)
0.1 0xc Fence(Block)
0.1 0xc Leave(Barrier)
0.0 0x10 step s1=[7] v2=[0, 4]
0.0 0x10 atomic.add.shared.4 0xffffffff [4, 4] [7, 8]
0.0 0x10 load.shared.4 0xffffffff [0, 4] [7, 39]
0.0 0x10 Leave(End)
0.1 0x10 step s1=[7] v2=[128, 132]
0.1 0x10 atomic.add.shared.4 0x1 [4, 4] [39, 0]
0.1 0x10 load.shared.4 0x1 [128, 132] [7, 0]
0.1 0x10 Leave(End)";
    let mut case = Case { grid: [2, 1, 1], block: [33, 1, 1], ..Case::parse(KERNEL) };
    case.kernel.shared_bytes = 132;
    for way in Way::all() {
        let recorder = Arc::new(Mutex::new(Recorder::default()));
        let hooks = Hooks { observer: Some(recorder.clone()), ..Hooks::default() };
        let statistics =
            way.engine().run(&case.prepare(), &case.launch(&[]), hooks).unwrap().unwrap();
        assert_eq!(statistics.wave_instructions, 16);
        let lines = &recorder.lock().unwrap().0;
        for block in ["0.", "1."] {
            let own = lines.iter().filter_map(|line| line.strip_prefix(block));
            assert_eq!(
                own.map(|rest| format!("0.{rest}")).collect::<Vec<_>>().join("\n"),
                expected
            );
        }
    }
}
