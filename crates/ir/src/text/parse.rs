//! Reads a function from text.

use super::spelling::{self, Constant};
use crate::{Block, Edge, Function, Helper, Instruction, Named, Terminator, Type, Value, verify};
use rustc_hash::FxHashMap;

/// Why a text is not a function, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

type Result<T> = std::result::Result<T, ParseError>;

/// Reads and verifies a function, which may call these helpers.
///
/// Parameters need their types. A result needs its type only if a line above it uses it. Whether a
/// value is per-lane is worked out.
pub fn parse(text: &str, helpers: &[&'static Helper]) -> Result<Function> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let lines = text.lines().zip(1..).map(|(text, number)| Line { text, rest: text, number });
    let lines: Vec<_> = lines.filter(|&line| !line.is_over()).collect();
    let mut header = lines.first().copied().unwrap_or(Line { text: "", rest: "", number: 1 });
    let start = header.here();
    let wave_size = match (header.word(), header.word()) {
        ("wave", "32") => 32,
        ("wave", "64") => 64,
        _ => return Err(start.error("a function starts with `wave 32` or `wave 64`")),
    };
    header.finish()?;

    let (blocks, values, places) = Default::default();
    let function = Function::new(wave_size);
    let mut parser = Parser { function, helpers, blocks, values, places, address: 0, open: None };
    lines[1..].iter().try_for_each(|&line| parser.declare(line))?;
    lines[1..].iter().try_for_each(|&line| parser.define(line))?;
    if parser.open.is_some() || parser.blocks.is_empty() {
        return Err(lines[lines.len() - 1].here().error(UNFINISHED));
    }
    parser.function.infer_uniformity();
    match verify(&parser.function) {
        Ok(()) => Ok(parser.function),
        Err(error) => Err(parser.places[&(error.block, error.position)].error(error.message)),
    }
}

const UNFINISHED: &str = "a block ends with goto, branch, barrier, yield, jump, stop or end";

/// A line, and how far it has been read.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    rest: &'a str,
    number: usize,
}

impl<'a> Line<'a> {
    /// The position of the next token.
    fn here(mut self) -> Self {
        self.rest = self.rest.trim_start();
        self
    }

    fn error(self, message: impl Into<String>) -> ParseError {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        ParseError { line: self.number, column, message: message.into() }
    }

    fn next_is(self, mark: char) -> bool {
        self.here().rest.starts_with(mark)
    }

    fn is_over(self) -> bool {
        self.here().rest.is_empty() || self.next_is(';')
    }

    fn finish(self) -> Result<()> {
        if self.is_over() { Ok(()) } else { Err(self.here().error("expected the end of the line")) }
    }

    fn take(&mut self, mark: char) -> bool {
        self.here().rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.take(mark) { Ok(()) } else { Err(self.here().error(format!("expected `{mark}`"))) }
    }

    fn take_while(&mut self, marks: &str) -> &'a str {
        let rest = self.here().rest;
        let end = rest.find(|c: char| !c.is_alphanumeric() && !marks.contains(c));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word
    }

    fn word(&mut self) -> &'a str {
        self.take_while("_.%")
    }

    /// Reads a word as `what`.
    fn meaning<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let (start, word) = (self.here(), self.word());
        read(word).ok_or_else(|| match word {
            "" => start.error(format!("expected {what}")),
            _ => start.error(format!("`{word}` is not {what}")),
        })
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn bracketed_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.take('(') {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(')').map(|()| items)
    }

    fn definition(&mut self) -> Result<Definition<'a>> {
        let (place, name) = (self.here(), self.word());
        if !name.starts_with('%') {
            return Err(place.error("expected the name of a value, such as `%sum`"));
        }
        let mut ty = None;
        if self.take(':') {
            let per_lane = self.take('[');
            ty = Some(self.meaning("a type", Type::from_name)?);
            if per_lane {
                self.expect(']')?;
            }
        }
        Ok(Definition { place, name, ty })
    }

    fn results(&mut self) -> Result<Vec<Definition<'a>>> {
        if !self.next_is('%') {
            return Ok(Vec::new());
        }
        let results = self.list(Self::definition)?;
        self.expect('=').map(|()| results)
    }

    /// The name of the block that the line opens, if it opens one.
    fn label(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.word();
        let opens = !name.starts_with('%') && (ahead.next_is(':') || ahead.next_is('('));
        opens.then(|| self.word())
    }

    fn quoted(&mut self) -> Result<String> {
        let start = self.here();
        self.expect('"')?;
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        while let Some(character) = characters.next() {
            match character {
                '"' => {
                    self.rest = characters.as_str();
                    return Ok(text);
                }
                '\\' => text.extend(characters.next().map(|c| if c == 'n' { '\n' } else { c })),
                _ => text.push(character),
            }
        }
        Err(start.error("this text has no closing quote"))
    }
}

struct Definition<'a> {
    place: Line<'a>,
    name: &'a str,
    ty: Option<Type>,
}

struct Parser<'a> {
    function: Function,
    helpers: &'a [&'static Helper],
    blocks: FxHashMap<&'a str, Block>,
    values: FxHashMap<&'a str, Value>,
    /// Where each position of each block stands, for the verifier's errors.
    places: FxHashMap<(Block, usize), Line<'a>>,
    address: u64,
    /// The block that has no terminator yet.
    open: Option<Block>,
}

impl<'a> Parser<'a> {
    fn add_value(&mut self, definition: &Definition<'a>, ty: Type) -> Result<Value> {
        let (Definition { place, name, .. }, value) =
            (definition, self.function.add_value(ty, false));
        match self.values.insert(name, value) {
            None => Ok(value),
            Some(_) => Err(place.error(format!("`{name}` is defined twice"))),
        }
    }

    /// The first pass, which makes the blocks and the values whose types are given.
    fn declare(&mut self, mut line: Line<'a>) -> Result<()> {
        let start = line.here();
        let Some(name) = line.label() else {
            for result in line.results()? {
                result.ty.map(|ty| self.add_value(&result, ty)).transpose()?;
            }
            return Ok(());
        };
        let block = if self.blocks.is_empty() { Block::ENTRY } else { self.function.add_block() };
        if self.blocks.insert(name, block).is_some() {
            return Err(start.error(format!("the block `{name}` is defined twice")));
        }
        for parameter in line.bracketed_list(Line::definition)? {
            let untyped = || parameter.place.error("a parameter needs a type, as in `%n: i32`");
            let value = self.add_value(&parameter, parameter.ty.ok_or_else(untyped)?)?;
            self.function[block].parameters.push(value);
        }
        line.expect(':')?;
        if !line.is_over() {
            line.meaning("`steps`", |word| (word == "steps").then_some(()))?;
            self.function[block].steps = line.meaning("a count", |word| word.parse().ok())?;
        }
        line.finish()
    }

    fn operand(&mut self, line: &mut Line) -> Result<Value> {
        let (start, word) = (line.here(), line.take_while("_.%:+-"));
        if word.starts_with('%') {
            let unknown = || start.error(format!("`{word}` is not defined above"));
            return self.values.get(word).copied().ok_or_else(unknown);
        }
        let wrong = || start.error("expected a value, or a constant such as 7, i64:-1 or f32:2.5");
        let Constant(ty, bits) = spelling::constant(word).ok_or_else(wrong)?;
        Ok(self.function.constant(ty, bits))
    }

    fn operand_and_comma(&mut self, line: &mut Line) -> Result<Value> {
        let operand = self.operand(line)?;
        line.expect(',').map(|()| operand)
    }

    fn edge(&mut self, line: &mut Line) -> Result<Edge> {
        let target = line.meaning("a block", |name| self.blocks.get(name).copied())?;
        Ok(Edge { target, arguments: line.bracketed_list(|line| self.operand(line))? })
    }

    fn terminator(&mut self, line: &mut Line) -> Result<Option<Terminator>> {
        Ok(Some(match line.word() {
            "goto" => Terminator::Goto(self.edge(line)?),
            "barrier" => Terminator::Barrier(self.edge(line)?),
            "yield" => Terminator::Yield(self.edge(line)?),
            "jump" => Terminator::Jump(self.operand(line)?),
            "end" => Terminator::End,
            "stop" => Terminator::Stop(self.operand_and_comma(line)?, line.quoted()?.into()),
            "branch" => {
                let (condition, taken) = (self.operand_and_comma(line)?, self.edge(line)?);
                line.expect(',')?;
                Terminator::Branch(condition, [taken, self.edge(line)?])
            }
            _ => return Ok(None),
        }))
    }

    /// Reads what may end a line: the address of its machine instruction.
    fn address(&mut self, mut line: Line) -> Result<u64> {
        if line.take('@') {
            self.address = line.meaning("an address", spelling::number)?;
        }
        line.finish().map(|()| self.address)
    }

    fn instruction(&mut self, mut line: Line<'a>) -> Result<Instruction> {
        let (definitions, start) = (line.results()?, line.here());
        let operation = line.meaning("an operation", |w| spelling::operation(w, self.helpers))?;
        let operands = match line.is_over() || line.next_is('@') {
            true => Vec::new(),
            false => line.list(|line| self.operand(line))?,
        };
        let address = self.address(line)?;
        let types: Vec<_> = operands.iter().map(|&value| self.function.type_of(value)).collect();
        let misfit = || start.error(verify::misfit(operation, &types));
        let (ty, _) = operation.result_types(&types).ok_or_else(misfit)?;
        let results = definitions.iter().map(|result| match result.ty {
            Some(_) => Ok(self.values[result.name]),
            None => self.add_value(result, ty),
        });
        let results = results.collect::<Result<_>>()?;
        Ok(Instruction { operation, operands: operands.into(), results, address })
    }

    /// The second pass, which fills the blocks.
    fn define(&mut self, line: Line<'a>) -> Result<()> {
        if let Some(name) = { line }.label() {
            let unfinished = self.open.replace(self.blocks[name]).is_some();
            return if unfinished { Err(line.here().error(UNFINISHED)) } else { Ok(()) };
        }
        let outside = || line.here().error("expected a block's label, such as `entry:`");
        let block = self.open.ok_or_else(outside)?;
        self.places.insert((block, self.function[block].instructions.len()), line.here());
        let mut rest = line;
        if let Some(terminator) = self.terminator(&mut rest)? {
            self.function[block].terminator_address = self.address(rest)?;
            self.function[block].terminator = terminator;
            self.open = None;
        } else {
            let instruction = self.instruction(line)?;
            self.function[block].instructions.push(instruction);
        }
        Ok(())
    }
}
