<?xml version="1.0"?>
<opencv_storage>
 <cascade type_id="opencv-cascade-classifier">
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>12</height>
  <width>12</width>
  <stageParams>
   <maxWeakCount>1</maxWeakCount>
  </stageParams>
  <featureParams>
   <maxCatCount>0</maxCatCount>
  </featureParams>
  <stageNum>1</stageNum>
  <stages>
   <_>
    <maxWeakCount>1</maxWeakCount>
    <stageThreshold>9.99899983e-01</stageThreshold>
    <weakClassifiers>
     <_>
      <internalNodes>0 -1 0 -2.07355782e-01</internalNodes>
      <leafValues>1.00000000e+00 -1.00000000e+00</leafValues>
     </_>
    </weakClassifiers>
   </_>
  </stages>
  <features>
   <_>
    <rects>
     <_>4 0 2 12 -1.00000000e+00</_>
     <_>4 4 2 4 3.00000000e+00</_>
    </rects>
    <tilted>0</tilted>
   </_>
  </features>
 </cascade>
</opencv_storage>
