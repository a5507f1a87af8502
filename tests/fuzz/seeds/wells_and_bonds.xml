<?xml version="1.0"?>
<DynamOconfig version="1.5.0"><Simulation><SimulationSize x="8" y="8" z="8"/>
<Genus><Species Mass="M" Name="A" Type="Point"><IDRange Type="Union"><IDRange Type="Ranged" Start="0" End="1"/>
<IDRange Type="List"><ID val="2"/></IDRange></IDRange></Species></Genus><BC Type="NoXPBC"/>
<Interactions>
<Interaction Type="SquareBond" Diameter="1" Lambda="1.5"><IDPairRange Type="Chains" Start="0" End="1" Interval="2"/></Interaction>
<Interaction Type="Stepped" LengthScale="1" EnergyScale="1"><IDPairRange Type="List"><IDPair ID1="1" ID2="2"/></IDPairRange>
<Potential Type="Stepped" Direction="Left"><Step R="2" E="-1"/><Step R="1" E="1e300"/></Potential>
<CaptureMap><Pair ID1="1" ID2="2" val="1"/></CaptureMap></Interaction>
<Interaction Type="SquareWellSeq" Diameter="1" Lambda="1.5" Elasticity="1"><IDPairRange Type="All"/><CaptureMap/>
<Sequence><Element seqID="0" Letter="0"/></Sequence><Alphabet><Word Letter1="0" Letter2="0" Depth="1"/></Alphabet></Interaction>
</Interactions>
<Locals><Local Type="Wall" Diameter="1" Temperature="1"><IDRange Type="All"/><Norm x="1" y="0" z="0"/><Origin x="-4" y="0" z="0"/></Local></Locals>
<SystemEvents><System Type="Andersen" MFT="1" Temperature="1"><IDRange Type="All"/></System></SystemEvents>
<Dynamics Type="NewtonianGravity"><g x="-1" y="0" z="0"/></Dynamics></Simulation>
<Properties><Property Name="M"/></Properties><ParticleData>
<Pt M="1"><P x="0" y="0" z="0"/><V x="1" y="0" z="0"/></Pt>
<Pt M="2"><P x="1.2" y="0" z="0"/><V x="0" y="1" z="0"/></Pt>
<Pt M="1"><P x="1.2" y="0" z="1.4"/><V x="0" y="0" z="1"/></Pt>
</ParticleData></DynamOconfig>
