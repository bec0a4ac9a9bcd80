//! Writes awkward C++ programs from a seed. `sources/random.h` compares each with the host.

const INTEGERS: &[&str] = &["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128"];
const REALS: &[&str] = &["f32", "f64"];
const EXCHANGES: &[&str] = &["Shuffle", "Ballot", "ThroughShared", "WaitForWaves"];
const BLOCK_SHAPES: &[&str] =
    &["1", "33", "64", "65", "100", "256", "7, 3, 2", "8, 8", "16, 9", "5, 30", "2, 2, 50"];

const HELPERS: usize = 2;
const KERNELS: usize = 3;
const STAGES_IN_KERNEL: usize = 2;

/// The program that `seed` stands for. Any four seeds in a row cover `-O0` to `-O3`.
pub fn program(seed: u64) -> String {
    let mut writer =
        Writer { seed, text: String::new(), indent: 0, names: 0, scope: Scope::default() };
    let denormals = ["", " -fno-gpu-flush-denormals-to-zero -DKEEPS_DENORMALS"];
    let denormals = writer.pick(&denormals);
    writer.line(format!("// flags: -O{} -fwrapv -ffp-contract=off -w{denormals}", seed % 4));
    writer.line("#include \"random.h\"");
    for helper in 0..HELPERS {
        writer.function(&format!("NOINLINE void helper{helper}"), helper, 1);
    }
    (0..KERNELS).for_each(|kernel| writer.kernel(kernel));
    writer.text
}

/// What the code at the current place may use.
#[derive(Default)]
struct Scope {
    helpers: usize,
    /// The element type and length of the function's private array.
    array: (&'static str, usize),
    /// The counters of the enclosing loops.
    counters: Vec<String>,
}

struct Writer {
    seed: u64,
    text: String,
    indent: usize,
    names: usize,
    scope: Scope,
}

impl Writer {
    /// SplitMix64, spelled out so that no library's update changes what a seed means.
    fn next(&mut self) -> u64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn any_type(&mut self) -> &'static str {
        let family = self.pick(&[INTEGERS, INTEGERS, &["u32", "i32"], REALS]);
        self.pick(family)
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(self.indent), line.as_ref());
    }

    fn braces(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.line("}");
    }

    fn kernel(&mut self, kernel: usize) {
        let mut steps = Vec::new();
        for _ in 0..STAGES_IN_KERNEL {
            let stage = self.fresh("stage");
            self.function(&format!("void {stage}"), HELPERS, 2);
            steps.extend([format!("Stage<{stage}>"), self.pick(EXCHANGES).to_owned()]);
        }
        if self.below(3) == 0 {
            steps.insert(2, "WaitForBlocks".to_owned());
        }
        let (steps, blocks) = (steps.join(", "), 1 + self.below(4));
        let (shape, seed) = (self.pick(BLOCK_SHAPES), self.next() >> 32);
        self.line(format!(
            "CASE(kernel{kernel}) {{ compare<{steps}>({blocks}, dim3({shape}), {seed}); }}"
        ));
    }

    fn function(&mut self, head: &str, helpers: usize, depth: usize) {
        let (element, length) = (self.any_type(), self.pick(&[2, 3, 4, 8, 13]));
        // hipcc keeps up to 8 bytes in registers, and its code that sets one of them sets two.
        let length = if matches!(element, "u8" | "i8") { 13 } else { length };
        self.scope = Scope { helpers, array: (element, length), counters: Vec::new() };
        self.braces(format!("BOTH {head}(State &s)"), |writer| {
            writer.line(format!("{element} array[{length}] = {{s.a_{element}, s.b_{element}}};"));
            (0..4).for_each(|_| writer.statement(depth));
            let last = writer.element();
            writer.line(format!("s.set(s.a_{element}, {last});"));
        });
    }

    fn block(&mut self, head: impl AsRef<str>, depth: usize) {
        self.braces(head, |writer| (0..=writer.below(2)).for_each(|_| writer.statement(depth)));
    }

    fn statement(&mut self, depth: usize) {
        match self.below(if depth == 0 { 9 } else { 18 }) {
            0..6 => {
                let kind = self.any_type();
                let (variable, value) = (self.variable(kind), self.expression(kind, 3));
                self.line(format!("s.set({variable}, {value});"));
            }
            6 => {
                let (element, value) = (self.element(), self.expression(self.scope.array.0, 2));
                self.line(format!("{element} = {value};"));
            }
            7 if self.scope.helpers > 0 => {
                let helper = self.below(self.scope.helpers);
                self.line(format!("helper{helper}(s);"));
            }
            7 | 8 => {
                let in_loop = !self.scope.counters.is_empty();
                let jump = if in_loop { self.pick(&["break", "continue"]) } else { "return" };
                let (first, second) = (self.condition(1), self.condition(0));
                self.line(format!("if ({first} && {second}) {jump};"));
            }
            9..12 => {
                let condition = self.condition(2);
                self.block(format!("if {condition}"), depth - 1);
                if self.below(2) == 0 {
                    self.block("else", depth - 1);
                }
            }
            12..15 => self.counted_loop(depth - 1),
            15 | 16 => self.switch(depth - 1),
            _ => self.loop_with_two_entries(depth - 1),
        }
    }

    fn counted_loop(&mut self, depth: usize) {
        let (counter, limit) = (self.fresh("round"), self.expression("u32", 1));
        let head = format!("for (u32 {counter} = 0; {counter} <= {limit} % 6; {counter}++)");
        self.scope.counters.push(counter);
        self.block(head, depth);
        self.scope.counters.pop();
    }

    fn switch(&mut self, depth: usize) {
        let subject = self.expression("u32", 1);
        self.braces(format!("switch ({subject} % 9)"), |writer| {
            let mut label = 0;
            while label < 8 {
                writer.block(format!("case {label}:"), depth.saturating_sub(1));
                if writer.below(4) > 0 {
                    writer.line("break;");
                }
                label += 1 + writer.below(4);
            }
            writer.block("default:", depth);
        });
    }

    fn loop_with_two_entries(&mut self, depth: usize) {
        let [fuel, top, middle] = ["fuel", "top", "middle"].map(|stem| self.fresh(stem));
        let (skip, again) = (self.condition(1), self.condition(1));
        self.line(format!("int {fuel} = 3;"));
        self.line(format!("if {skip} goto {middle};"));
        self.block(format!("{top}:"), depth);
        self.block(format!("{middle}:"), depth);
        self.line(format!("if (--{fuel} && {again}) goto {top};"));
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.below(6) {
            0 if depth > 0 => {
                let (first, second) = (self.condition(depth - 1), self.condition(depth - 1));
                format!("({first} {} {second})", self.pick(&["&&", "||", "!="]))
            }
            0 => format!("(s.trace >> {} & 1)", self.below(40)),
            // Whole waves and whole slices of lanes go one way.
            1 => format!("(s.{})", self.pick(&["block & 1", "thread < 20", "thread & 16"])),
            _ => {
                let kind = self.any_type();
                let (left, right) = (self.expression(kind, depth), self.variable(kind));
                format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
            }
        }
    }

    fn variable(&mut self, kind: &str) -> String {
        format!("s.{}_{kind}", self.pick(&["a", "b"]))
    }

    fn element(&mut self) -> String {
        let index = self.pick(&["s.a_u32", "s.b_u8", "s.thread", "s.block", "u32(s.trace)"]);
        format!("array[{index} % {}]", self.scope.array.1)
    }

    /// An expression whose type is exactly `kind`.
    fn expression(&mut self, kind: &'static str, depth: usize) -> String {
        if depth == 0 {
            return self.leaf(kind);
        }
        let mut text = match self.below(8) {
            0 | 1 => {
                let from = self.any_type();
                self.expression(from, depth - 1)
            }
            2 => format!("{} ? @ : @", self.condition(depth - 1)),
            _ => self.operation(kind).to_owned(),
        };
        while let Some(hole) = text.find('@') {
            let depth = self.pick(&[0, depth - 1, depth - 1]);
            text.replace_range(hole..=hole, &self.expression(kind, depth));
        }
        format!("to<{kind}>({text})")
    }

    /// An operation on `kind`, with `@` for each operand.
    fn operation(&mut self, kind: &str) -> &'static str {
        let any = ["@ + @", "@ - @", "@ * @", "-@", "least(@, @)", "most(@, @)", "distance(@, @)"];
        let real = [
            "@ / @",
            "std::fma(@, @, @)",
            "std::floor(@)",
            "std::ceil(@)",
            "std::rint(@)",
            "std::trunc(@)",
            // hipcc's code for `round` loses the sign of a zero.
            "std::round(@) + 0",
            "std::fabs(@)",
            "std::fmod(@, @)",
            "@ * 2",
            "@ / 2",
        ];
        let bitwise = [
            "@ & @",
            "@ | @",
            "@ ^ @",
            "~@",
            "left(@, @)",
            "right(@, @)",
            "rotate(@, @)",
            "@ >> 5 & 7",
            "@ * @ + @",
            "add_or_limit(@, @)",
            "count_bits(@)",
        ];
        // The device has no division of 128-bit integers.
        let narrow = [
            "divide(@, @)",
            "modulo(@, @)",
            "opaque(@) / 7",
            "opaque(@) % 1000",
            "high_product(@, @)",
        ];
        let families: &[&[&'static str]] = match kind {
            "f32" | "f64" => &[&any, &real],
            "u128" | "i128" => &[&any, &bitwise],
            _ => &[&any, &bitwise, &narrow],
        };
        self.pick(&families.concat())
    }

    fn leaf(&mut self, kind: &str) -> String {
        let value = match self.below(12) {
            0 | 1 if REALS.contains(&kind) => {
                self.pick(&["0.0", "-0.0", "0.5", "-1.0", "4.0", "0.1", "3.0", "1e10"]).to_owned()
            }
            0 => format!("{}", self.below(90) as i64 - 20),
            1 => format!("{:#x}ull", self.next() >> self.below(64)),
            2 => self.element(),
            3 => {
                let index = self.pick(&["s.b_u32", "s.thread", "s.block"]);
                format!("s.table[{index} % table_length]")
            }
            4 => self.scope.counters.last().map_or("s.thread", String::as_str).to_owned(),
            _ => return self.variable(kind),
        };
        format!("to<{kind}>({value})")
    }
}
